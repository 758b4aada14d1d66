footfall_library(import
  SOURCES batch.cc destination.cc follow.cc import.cc inputs.cc line_matcher.cc new_lines.cc
          peek.cc progress.cc report.cc rotation.cc tail.cc tally.cc threaded_sink.cc visitor_set.cc
  PUBLIC footfall::client footfall::export_tool footfall::io footfall::logs footfall::rows
         footfall::transfer)

# One unit, so that the steps that each line goes through can be inlined into each other.
set_target_properties(footfall_import PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
