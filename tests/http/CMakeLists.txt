footfall_test(http CONCURRENT
  SOURCES api_test.cc precision_test.cc ranking_test.cc guard_test.cc health_test.cc slow_clients_test.cc
  LINK absl::strings test_harness)
