footfall_library(series
  SOURCES cover.cc deposit.cc query.cc reader.cc roll_up.cc series.cc trend.cc
  PUBLIC footfall::acl footfall::calendar footfall::config footfall::keyspace
  PRIVATE footfall::storage spdlog::spdlog)
