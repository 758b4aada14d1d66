footfall_library(reports PRECOMPILED
  SOURCES comparisons.cc disjoint_cover.cc held_rows.cc reader.cc top.cc trend.cc views.cc
          visitors.cc window.cc
  PUBLIC footfall::series
  PRIVATE spdlog::spdlog)
