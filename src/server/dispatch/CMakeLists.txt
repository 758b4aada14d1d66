footfall_library(dispatch PRECOMPILED
  SOURCES background_reads.cc bitmap_translation.cc busy_scripts.cc command_table.cc
          confirmation.cc dispatcher.cc help.cc invoke.cc long_read.cc lookahead.cc memory_limit.cc
          other_type_commands.cc pausing.cc permissions.cc replayer.cc request.cc routing.cc
          script_host.cc shared_state.cc slow_log.cc statistics.cc transaction.cc translation.cc
          worker.cc
  PUBLIC footfall::acl footfall::sessions footfall::cluster footfall::config footfall::failover
         footfall::gathering
         footfall::keyspace footfall::replication footfall::resp footfall::scripting footfall::series
  PRIVATE footfall::persistence footfall::rdb spdlog::spdlog)

# One unit, so that the steps that each request goes through can be inlined into each other.
set_target_properties(footfall_dispatch PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
