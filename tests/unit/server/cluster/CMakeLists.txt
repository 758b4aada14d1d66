footfall_test(cluster
  SOURCES commands_test.cc foreign_keys_test.cc map_test.cc merge_test.cc topology_test.cc
  LINK test_server footfall::cluster_tool footfall::migration)
