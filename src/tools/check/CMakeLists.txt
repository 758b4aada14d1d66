footfall_library(check PRECOMPILED
  SOURCES inventory.cc check.cc targets.cc
  PUBLIC footfall::base footfall::io
  PRIVATE footfall::aof footfall::commands footfall::hll)
