find_package(CLI11 REQUIRED)

# The subcommands' flags are a library of their own, so that a unity build compiles CLI11 once.
footfall_library(cli
  SOURCES check_command.cc cluster_command.cc connection_flags.cc demo_command.cc export_command.cc
          import_command.cc reading_flags.cc
  PUBLIC footfall::check footfall::cluster_tool footfall::demo footfall::export_tool footfall::import
  PRIVATE footfall::config CLI11::CLI11)
# They run once, so full optimisation only slows the build. But the linker keeps the first copy that
# it meets of each inline function, such as string_view::substr, so -O0 would slow the importer too.
target_compile_options(footfall_cli PRIVATE $<IF:$<CONFIG:Debug>,-O0,-O1>)

add_executable(footfall main.cc)
set_target_properties(footfall PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# For the same reason, the server comes first.
target_link_libraries(footfall PRIVATE footfall::server footfall::cli footfall::config)
