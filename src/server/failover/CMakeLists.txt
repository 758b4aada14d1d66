footfall_library(failover PRECOMPILED
  SOURCES coordinator.cc hello.cc planned_failover.cc role_switch.cc sentinel_guard.cc
          sentinel_record.cc sentinel_view.cc stack_exchange.cc takeover.cc
  PUBLIC footfall::cluster footfall::config footfall::persistence footfall::replication
         footfall::sessions
  PRIVATE absl::strings spdlog::spdlog)
