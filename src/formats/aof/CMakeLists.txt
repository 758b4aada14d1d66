find_package(PkgConfig REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)

footfall_library(aof
  SOURCES crc32c.cc entry_parser.cc file_reader.cc frame.cc manifest.cc reader.cc repair.cc
  PUBLIC footfall::base footfall::io footfall::rdb footfall::resp
  PRIVATE PkgConfig::isal)
