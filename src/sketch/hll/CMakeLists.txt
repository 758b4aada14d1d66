find_package(hwy REQUIRED)

footfall_library(hll
  SOURCES bitmap_form.cc bounds.cc bucket_form.cc estimator.cc item_kernels.cc joint_likelihood.cc
          kernels.cc large_form.cc overlap.cc redis_bytes.cc registers.cc self_test.cc
          short_union.cc simd.cc sketch.cc small_form.cc sparse_code.cc sparse_read_kernels.cc
          sparse_write_kernels.cc
  PUBLIC footfall::base
  PRIVATE hwy::hwy)

# Highway includes these files again for each instruction set.
set_source_files_properties(item_kernels.cc kernels.cc sparse_read_kernels.cc
  sparse_write_kernels.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
