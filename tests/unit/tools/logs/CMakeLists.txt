find_package(LibArchive REQUIRED)
find_package(ZLIB REQUIRED)

footfall_test(logs
  SOURCES counting_test.cc formats_test.cc log_format_test.cc saved_files_test.cc scan.cc
          timestamp_test.cc
  LINK footfall::logs LibArchive::LibArchive ZLIB::ZLIB)
