footfall_library(rows
  SOURCES admission.cc bookmark.cc breakdown.cc builder.cc fine_union.cc register_list.cc segment.cc
          selection.cc table.cc visit.cc
  PUBLIC footfall::fine absl::flat_hash_map absl::flat_hash_set)
