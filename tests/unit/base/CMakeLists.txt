footfall_test(base
  SOURCES glob_test.cc keyed_hash_test.cc numbers_test.cc run_map_test.cc text_test.cc
          words_test.cc
  LINK footfall::base)
