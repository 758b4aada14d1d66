footfall_library(transfer
  SOURCES dump.cc dumping.cc importing.cc restoring.cc sent_share.cc sent_sketch.cc
  PUBLIC footfall::reports)
