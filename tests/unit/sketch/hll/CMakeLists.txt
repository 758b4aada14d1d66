find_package(hwy REQUIRED)

footfall_test(hll
  SOURCES bounds_test.cc estimator_test.cc forms_test.cc kernels_test.cc merge_test.cc model.cc
          overlap_test.cc redis_bytes_test.cc register_test.cc simulation.cc sketch_test.cc sparse_kernels_test.cc
  LINK footfall::hll hwy::hwy)
