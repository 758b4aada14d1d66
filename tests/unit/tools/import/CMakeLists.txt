find_package(ZLIB REQUIRED)

footfall_test(import
  SOURCES connection_test.cc formats_test.cc saved_files_test.cc scan.cc timestamp_test.cc
  LINK footfall::import ZLIB::ZLIB)
