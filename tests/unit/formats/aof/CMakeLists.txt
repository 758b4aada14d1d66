footfall_test(aof
  SOURCES file_reader_test.cc frame_test.cc manifest_test.cc reader_test.cc repair_test.cc
  LINK footfall::aof)
