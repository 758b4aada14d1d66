footfall_library(sessions PRECOMPILED
  SOURCES broker.cc monitors.cc profile.cc registry.cc
  PUBLIC footfall::acl footfall::keyspace footfall::resp
  PRIVATE spdlog::spdlog)
