find_package(CLI11 REQUIRED)

footfall_library(cli
  SOURCES census.cc check.cc check_command.cc targets.cc
  PUBLIC footfall::base footfall::io
  PRIVATE footfall::aof footfall::commands footfall::hll CLI11::CLI11)

# It runs once, and optimising CLI11's templates only slows the build.
set_source_files_properties(check_command.cc PROPERTIES COMPILE_OPTIONS -O0)

add_executable(footfall main.cc)
set_target_properties(footfall PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(footfall PRIVATE footfall::cli footfall::config footfall::server)
