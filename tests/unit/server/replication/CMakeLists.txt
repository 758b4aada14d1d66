footfall_test(feed CONCURRENT
  SOURCES feed_test.cc history_test.cc replica_role_test.cc
  LINK spdlog::spdlog test_server)
