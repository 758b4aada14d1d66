footfall_test(relay CONCURRENT
  SOURCES messages_test.cc policies_test.cc two_groups.cc
  LINK test_deployments)
