footfall_library(series PRECOMPILED
  SOURCES cover.cc deposit.cc query.cc reader.cc roll_up.cc series.cc trend.cc
  PUBLIC footfall::calendar footfall::keyspace
  PRIVATE spdlog::spdlog)
