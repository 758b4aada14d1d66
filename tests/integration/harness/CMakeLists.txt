footfall_test_library(test_harness
  SOURCES child_process.cc client.cc server_process.cc system.cc
  LINK test_support Threads::Threads)
add_dependencies(system_tests footfall)
