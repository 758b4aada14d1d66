footfall_test(persistence CONCURRENT
  SOURCES loader_test.cc saver_test.cc snapshot_queue_test.cc spool_test.cc
  LINK footfall::config footfall::rdb footfall::persistence)
