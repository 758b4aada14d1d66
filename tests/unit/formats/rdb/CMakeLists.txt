footfall_test(rdb
  SOURCES crc64_test.cc damage_test.cc dump_test.cc other_types_test.cc reader_test.cc
          writer_test.cc
  LINK footfall::rdb)
