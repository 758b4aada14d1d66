footfall_test(service
  SOURCES service_test.cc
  LINK test_harness)
