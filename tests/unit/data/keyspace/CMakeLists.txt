footfall_test(keyspace CONCURRENT
  SOURCES database_test.cc expiry_test.cc shard_mutex_test.cc slot_test.cc snapshot_test.cc
          table_test.cc value_test.cc
  LINK footfall::keyspace Threads::Threads)
