footfall_test(cli
  SOURCES check_test.cc
  LINK footfall::aof footfall::cli footfall::hll)
