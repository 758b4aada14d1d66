footfall_test(resp
  SOURCES buffer_test.cc plain_request_test.cc reader_test.cc request_parser_test.cc writer_test.cc
  LINK footfall::resp)
