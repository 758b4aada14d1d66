footfall_library(migration PRECOMPILED
  SOURCES coordinator.cc durability.cc greeter.cc intake.cc joining.cc move.cc outbound.cc parts.cc
          sweeper.cc
  PUBLIC footfall::cluster footfall::persistence footfall::replication footfall::series
  PRIVATE spdlog::spdlog)
