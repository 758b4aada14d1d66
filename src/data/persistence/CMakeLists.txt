footfall_library(persistence PRECOMPILED
  SOURCES image.cc loader.cc log_directory.cc log_writer.cc rewriter.cc saver.cc
          snapshot_queue.cc persistence.cc
  PUBLIC footfall::aof footfall::changes footfall::io footfall::keyspace
         Threads::Threads
  PRIVATE footfall::rdb spdlog::spdlog)
