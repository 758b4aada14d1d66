footfall_test(limits
  SOURCES background_reads_test.cc buffers_test.cc client_eviction_test.cc descriptors_test.cc
          fairness_test.cc inputs_test.cc
  LINK test_harness)
