add_library(test_deployments STATIC cluster.cc sentinels.cc watched_pair.cc)
target_link_libraries(test_deployments PUBLIC test_harness)

footfall_test(failover CONCURRENT
  SOURCES cluster_test.cc confirmed_writer.cc sentinel_test.cc
  LINK test_deployments)
