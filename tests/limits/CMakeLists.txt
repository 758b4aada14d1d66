footfall_test(limits
  SOURCES descriptors_test.cc fairness_test.cc inputs_test.cc
  LINK test_harness)
