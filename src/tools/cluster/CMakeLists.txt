footfall_library(cluster_tool PRECOMPILED
  SOURCES admission.cc hash_tags.cc members.cc share.cc show.cc slots.cc survey.cc
  PUBLIC footfall::client footfall::cluster
  PRIVATE footfall::sha1)
