find_package(hwy REQUIRED)

footfall_library(hll
  SOURCES estimator.cc kernels.cc large_form.cc redis_bytes.cc registers.cc self_test.cc
          simd.cc sketch.cc small_form.cc sparse_code.cc
  PUBLIC footfall::base
  PRIVATE hwy::hwy)

# Highway includes this file again for each instruction set.
set_source_files_properties(kernels.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
