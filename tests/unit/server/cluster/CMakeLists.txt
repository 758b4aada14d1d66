footfall_test(cluster
  SOURCES commands_test.cc map_test.cc topology_test.cc
  LINK test_server)
