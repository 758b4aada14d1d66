footfall_library(base
  SOURCES check.cc clock.cc glob.cc numbers.cc random.cc status.cc text.cc version.cc
          words.cc
  PUBLIC absl::status absl::statusor fmt::fmt)
target_compile_definitions(footfall_base PRIVATE FOOTFALL_VERSION="${PROJECT_VERSION}")
