footfall_library(replication PRECOMPILED
  SOURCES applier.cc feed.cc follower.cc handshake.cc history.cc history_file.cc lost_keys.cc
          pause.cc replica.cc
          replication.cc role.cc snapshot_sender.cc waiters.cc
  PUBLIC footfall::changes footfall::sessions footfall::config footfall::remote footfall::persistence
  PRIVATE footfall::rdb spdlog::spdlog)
