footfall_library(persistence PRECOMPILED
  SOURCES aof_directory.cc aof_writer.cc comparison.cc fingerprint.cc image.cc loader.cc
          persistence.cc recovery.cc rewriter.cc saver.cc snapshot_queue.cc snapshot_record.cc
          spool.cc
  PUBLIC footfall::aof footfall::changes footfall::io footfall::keyspace
         footfall::series Threads::Threads
  PRIVATE footfall::rdb spdlog::spdlog)
