footfall_library(server
  SOURCES housekeeper.cc logging.cc process.cc server.cc
  PUBLIC footfall::commands
  PRIVATE footfall::net footfall::storage spdlog::spdlog)
