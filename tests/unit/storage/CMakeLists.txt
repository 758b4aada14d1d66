footfall_test(storage CONCURRENT
  SOURCES saver_test.cc snapshot_file_test.cc
  LINK footfall::rdb footfall::storage)
