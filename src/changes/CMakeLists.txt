footfall_library(changes
  SOURCES journal.cc stream.cc
  PUBLIC footfall::resp)
