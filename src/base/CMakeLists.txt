footfall_library(base
  SOURCES check.cc clock.cc glob.cc numbers.cc status.cc text.cc words.cc
  PUBLIC absl::status absl::statusor fmt::fmt)
