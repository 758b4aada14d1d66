footfall_test(storage CONCURRENT
  SOURCES loader_test.cc saver_test.cc
  LINK footfall::rdb footfall::persistence test_support)
