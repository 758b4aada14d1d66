footfall_test(sentinel_view
  SOURCES sentinel_view_test.cc
  LINK footfall::failover)
