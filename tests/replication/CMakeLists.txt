footfall_test(replication CONCURRENT
  SOURCES
    ../durability/contents.cc
    ../integration/command_generator.cc
    ../integration/server_pair.cc
    faults_test.cc
    links.cc
    pairs_test.cc
    roles_test.cc
  LINK test_harness footfall::api)
