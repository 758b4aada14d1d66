footfall_library(storage
  SOURCES saver.cc snapshot_file.cc
  PUBLIC footfall::config footfall::io footfall::keyspace Threads::Threads
  PRIVATE footfall::rdb spdlog::spdlog)
