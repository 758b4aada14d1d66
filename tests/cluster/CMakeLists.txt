footfall_test_library(test_deployments
  SOURCES cluster.cc growing.cc sentinels.cc watched_pair.cc
  LINK test_harness)

footfall_test(failover CONCURRENT
  SOURCES cluster_test.cc confirmed_writer.cc hello_test.cc sentinel_test.cc
  LINK test_deployments)

footfall_test(growth CONCURRENT
  SOURCES growth_test.cc move_fault_test.cc
  LINK test_deployments footfall::keyspace)

footfall_test(gathering CONCURRENT
  SOURCES gathering_fault_test.cc gathering_test.cc random_reads.cc
  LINK test_deployments footfall::gathering)
