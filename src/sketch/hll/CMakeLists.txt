find_package(hwy REQUIRED)

footfall_library(hll
  SOURCES bounds.cc estimator.cc joint_likelihood.cc kernels.cc large_form.cc overlap.cc
          redis_bytes.cc registers.cc self_test.cc simd.cc sketch.cc small_form.cc sparse_code.cc
  PUBLIC footfall::base
  PRIVATE hwy::hwy)

# Highway includes this file again for each instruction set.
set_source_files_properties(kernels.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
