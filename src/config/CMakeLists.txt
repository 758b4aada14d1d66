find_package(CLI11 REQUIRED)
find_package(toml11 REQUIRED)

footfall_library(config
  SOURCES command_line.cc draft.cc field.cc foreign_directives.cc live_settings.cc redis_file.cc
          series_policy.cc table.cc text_file.cc toml_file.cc
  PUBLIC footfall::base footfall::calendar
  PRIVATE CLI11::CLI11 toml11::toml11)

# These two run once, at start-up, and optimising their libraries' templates only slows the build.
set_source_files_properties(command_line.cc toml_file.cc PROPERTIES COMPILE_OPTIONS -O0)
