footfall_library(keyspace
  SOURCES database.cc entry.cc keyspace.cc partition.cc slot.cc snapshot.cc table.cc
          timing_wheel.cc value.cc
  PUBLIC footfall::base footfall::hll absl::function_ref absl::inlined_vector
  PRIVATE absl::hash)
