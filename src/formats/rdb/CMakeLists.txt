find_package(PkgConfig REQUIRED)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(lzf REQUIRED IMPORTED_TARGET liblzf)

footfall_library(rdb
  SOURCES crc64.cc decoder.cc dump.cc encoder.cc header.cc other_types.cc reader.cc writer.cc
  PUBLIC footfall::base footfall::io absl::function_ref
  PRIVATE PkgConfig::isal PkgConfig::lzf)
