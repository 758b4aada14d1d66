footfall_library(storage
  SOURCES image.cc loader.cc log_directory.cc log_writer.cc rewriter.cc saver.cc storage.cc
  PUBLIC footfall::aof footfall::changes footfall::config footfall::io footfall::keyspace
         footfall::scripting Threads::Threads
  PRIVATE footfall::rdb spdlog::spdlog)
