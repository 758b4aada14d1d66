footfall_library(keyspace PRECOMPILED
  SOURCES access_stamp.cc clock_guard.cc database.cc directory.cc entry.cc eviction.cc keyspace.cc
          partition.cc placement.cc removal.cc reserved.cc shard_mutex.cc sketch_list.cc slot.cc
          snapshot.cc table.cc timing_wheel.cc value.cc watch.cc watch_list.cc
  PUBLIC footfall::base footfall::calendar footfall::changes footfall::hll
  PRIVATE footfall::rows spdlog::spdlog)
