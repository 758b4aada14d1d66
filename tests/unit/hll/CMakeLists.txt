find_package(hwy REQUIRED)

footfall_test(hll
  SOURCES estimator_test.cc kernels_test.cc merge_test.cc model.cc overlap_test.cc
          redis_bytes_test.cc register_test.cc sketch_test.cc
  LINK footfall::hll hwy::hwy)
