footfall_library(cluster PRECOMPILED
  SOURCES hosts.cc role_file.cc sentinel_watcher.cc slot_map.cc topology.cc
  PUBLIC footfall::config footfall::remote
  PRIVATE footfall::keyspace footfall::sha1 spdlog::spdlog)
