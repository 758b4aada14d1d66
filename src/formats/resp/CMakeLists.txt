footfall_library(resp
  SOURCES buffer.cc info_fields.cc plain_request.cc request_parser.cc writer.cc
  PUBLIC footfall::base)
