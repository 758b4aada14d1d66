footfall_library(calendar
  SOURCES day.cc event_time.cc period.cc policy.cc span.cc zone.cc
  PUBLIC footfall::base absl::time)
