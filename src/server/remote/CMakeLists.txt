find_package(OpenSSL 3 REQUIRED)

footfall_library(remote
  SOURCES call.cc channel.cc dialer.cc failure.cc
  PUBLIC footfall::base footfall::io footfall::resp
  PRIVATE OpenSSL::SSL)
