footfall_library(transfer
  SOURCES dump.cc dumping.cc importing.cc restoring.cc
  PUBLIC footfall::series)
