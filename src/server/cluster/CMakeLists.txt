footfall_library(cluster PRECOMPILED
  SOURCES group_record.cc hello.cc hosts.cc layout.cc membership.cc node_file.cc role_file.cc
          sentinel_watcher.cc slot_map.cc slot_set.cc topology.cc
  PUBLIC footfall::config footfall::keyspace footfall::remote
  PRIVATE footfall::sha1 spdlog::spdlog)
