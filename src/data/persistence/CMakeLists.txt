footfall_library(persistence PRECOMPILED
  SOURCES aof_directory.cc aof_writer.cc image.cc loader.cc persistence.cc rewriter.cc saver.cc
          snapshot_queue.cc
  PUBLIC footfall::aof footfall::changes footfall::io footfall::keyspace
         footfall::series Threads::Threads
  PRIVATE footfall::rdb spdlog::spdlog)
