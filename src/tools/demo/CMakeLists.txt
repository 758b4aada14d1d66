footfall_library(demo
  SOURCES demo.cc feed.cc ownership.cc sites.cc traffic.cc
  PUBLIC footfall::import
  PRIVATE absl::strings)
