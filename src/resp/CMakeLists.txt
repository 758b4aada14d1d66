footfall_library(resp
  SOURCES buffer.cc request_parser.cc writer.cc
  PUBLIC footfall::base)
