footfall_library(gathering PRECOMPILED
  SOURCES budget.cc gathering.cc peer_queue.cc
  PUBLIC footfall::cluster footfall::remote)
