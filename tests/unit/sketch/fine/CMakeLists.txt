find_package(hwy REQUIRED)

footfall_test(fine SOURCES accuracy_test.cc id_key_test.cc sketch_test.cc
  LINK footfall::fine hwy::hwy)
