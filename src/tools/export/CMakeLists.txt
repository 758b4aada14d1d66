find_package(nlohmann_json 3.11 REQUIRED)

footfall_library(export_tool
  SOURCES counts.cc export.cc output.cc restore.cc server.cc sketch_file.cc sketches.cc table.cc
  PUBLIC footfall::calendar footfall::client
  PRIVATE footfall::transfer absl::strings nlohmann_json::nlohmann_json)

# One unit, so that the JSON library is compiled once.
set_target_properties(footfall_export_tool PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
