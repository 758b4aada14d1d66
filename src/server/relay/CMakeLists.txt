footfall_library(relay PRECOMPILED
  SOURCES inbox.cc outbox.cc own_policies.cc policy_errand.cc policy_merge.cc
          policy_order.cc policy_watch.cc relay.cc
  PUBLIC footfall::dispatch
  PRIVATE footfall_asio footfall::sha1 spdlog::spdlog)
