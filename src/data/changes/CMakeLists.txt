footfall_library(changes
  SOURCES journal.cc record.cc stream.cc
  PUBLIC footfall::hll footfall::resp)
