footfall_test(io
  SOURCES data_directory_test.cc posix_file_system_test.cc replace_file_test.cc
          simulated_file_system_test.cc
  LINK footfall::io)
