footfall_library(replication
  SOURCES feed.cc history.cc replica.cc replication.cc role.cc snapshot_sender.cc waiters.cc
  PUBLIC footfall::changes footfall::clients footfall::config footfall::storage
  PRIVATE spdlog::spdlog)
