footfall_library(rows
  SOURCES admission.cc bookmark.cc breakdown.cc builder.cc register_list.cc segment.cc selection.cc
          table.cc visit.cc
  PUBLIC footfall::hll absl::flat_hash_map absl::flat_hash_set)
