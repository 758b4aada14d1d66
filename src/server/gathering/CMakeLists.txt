footfall_library(gathering PRECOMPILED
  SOURCES gathering.cc peer_queue.cc
  PUBLIC footfall::cluster footfall::remote)
