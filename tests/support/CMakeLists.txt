# The one object file that differs from clone to clone.
add_library(test_paths STATIC paths.cc)
set_target_properties(test_paths PROPERTIES UNITY_BUILD OFF)
target_compile_definitions(test_paths PRIVATE
  FOOTFALL_SOURCE_DIR="${PROJECT_SOURCE_DIR}" FOOTFALL_PROGRAM="$<TARGET_FILE:footfall>")

footfall_test_library(test_support
  SOURCES reply.cc simulated_file_system.cc
  LINK footfall::base test_paths)

footfall_test_library(test_server
  SOURCES command_fixture.cc test_server.cc
  LINK footfall::commands footfall::persistence test_support)
