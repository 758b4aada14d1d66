footfall_library(resp
  SOURCES buffer.cc info_fields.cc request_parser.cc writer.cc
  PUBLIC footfall::base)
