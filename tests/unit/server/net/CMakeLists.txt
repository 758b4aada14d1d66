footfall_test(net CONCURRENT
  SOURCES poller_test.cc time_limits_test.cc
  LINK footfall::net)
