find_package(hwy REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)

footfall_library(fine
  SOURCES cohorts.cc id_key.cc intersection.cc kernels.cc registers.cc set.cc sketch.cc token.cc
  PUBLIC footfall::hll
  PRIVATE hwy::hwy hwy::hwy_contrib PkgConfig::sodium)

# Highway includes this file again for each instruction set.
set_source_files_properties(kernels.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
