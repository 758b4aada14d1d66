footfall_library(calendar
  SOURCES day.cc policy.cc zone.cc
  PUBLIC footfall::base absl::time)
