find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED libxxhash)

footfall_library(base
  SOURCES check.cc clock.cc fmt_instances.cc glob.cc keyed_hash.cc numbers.cc random.cc run_map.cc
          status.cc text.cc version.cc words.cc
  PUBLIC absl::function_ref absl::inlined_vector absl::status absl::statusor fmt::fmt)
# Only its header is used, so the installed library needs nothing of it.
target_include_directories(footfall_base SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
target_compile_definitions(footfall_base PRIVATE FOOTFALL_VERSION="${PROJECT_VERSION}")

# Apart from the rest, so that users of the installed library do not need OpenSSL.
footfall_library(sha1 SOURCES sha1.cc PRIVATE footfall::base OpenSSL::Crypto)
