find_package(CLI11 REQUIRED)

footfall_library(check
  SOURCES census.cc check.cc targets.cc
  PUBLIC footfall::base footfall::io
  PRIVATE footfall::aof footfall::commands footfall::hll)

# These run once, and optimising CLI11's templates only slows the build. They are a library of
# their own so that a unity build compiles CLI11 once for both.
footfall_library(cli
  SOURCES check_command.cc import_command.cc
  PUBLIC footfall::check footfall::import
  PRIVATE CLI11::CLI11)
target_compile_options(footfall_cli PRIVATE -O0)

add_executable(footfall main.cc)
set_target_properties(footfall PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(footfall PRIVATE footfall::cli footfall::config footfall::server)
