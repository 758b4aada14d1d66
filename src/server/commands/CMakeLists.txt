footfall_library(commands PRECOMPILED
  SOURCES acl_commands.cc catalog_commands.cc client_commands.cc cluster_commands.cc
          config_commands.cc connection_commands.cc counter_commands.cc database_commands.cc
          descriptions.cc diagnostic_commands.cc dump_commands.cc effects.cc expiry_commands.cc
          failover_commands.cc families.cc hll_commands.cc info_command.cc key_commands.cc
          migration_commands.cc
          object_commands.cc persistence_commands.cc pubsub_commands.cc replication_commands.cc
          relay_commands.cc
          replication_info.cc script_commands.cc server_commands.cc string_commands.cc syntax.cc
          transaction_commands.cc
  PUBLIC footfall::series_commands
  PRIVATE footfall::migration footfall::rdb footfall::sha1 footfall::persistence spdlog::spdlog)
