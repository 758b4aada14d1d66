footfall_test(net CONCURRENT
  SOURCES time_limits_test.cc
  LINK footfall::net)
