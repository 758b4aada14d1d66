footfall_library(follow
  SOURCES applier.cc follower.cc handshake.cc
  PUBLIC footfall::commands footfall::remote
  PRIVATE footfall::rdb footfall::replication footfall::storage spdlog::spdlog)
