find_package(OpenSSL 3 REQUIRED)

footfall_library(client
  SOURCES client.cc endpoint.cc tls.cc
  PUBLIC footfall::remote
  PRIVATE footfall::logs OpenSSL::SSL)
