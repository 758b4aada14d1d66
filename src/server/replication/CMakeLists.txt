footfall_library(replication
  SOURCES applier.cc feed.cc follower.cc handshake.cc history.cc replica.cc replication.cc role.cc
          snapshot_sender.cc waiters.cc
  PUBLIC footfall::changes footfall::clients footfall::config footfall::remote footfall::storage
  PRIVATE footfall::dispatch footfall::rdb spdlog::spdlog)
