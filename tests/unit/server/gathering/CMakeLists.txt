footfall_test(node_reads
  SOURCES node_reads_test.cc
  LINK test_server)
