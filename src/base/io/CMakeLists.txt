footfall_library(io
  SOURCES data_directory.cc posix_file_system.cc replace_file.cc
  PUBLIC footfall::base absl::function_ref)
