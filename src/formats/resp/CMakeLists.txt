footfall_library(resp
  SOURCES buffer.cc plain_request.cc request_parser.cc writer.cc
  PUBLIC footfall::base)
