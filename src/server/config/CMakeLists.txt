find_package(CLI11 REQUIRED)
find_package(toml11 REQUIRED)

footfall_library(config
  SOURCES address.cc cgroup.cc client_memory.cc command_line.cc config_file.cc data_options.cc
          draft.cc field.cc foreign_directives.cc live_settings.cc peer_fields.cc redis_file.cc
          series_policy.cc table.cc text_file.cc toml_file.cc
  PUBLIC footfall::base footfall::calendar footfall::fine footfall::io footfall::keyspace
  PRIVATE footfall::series absl::strings CLI11::CLI11 toml11::toml11)

# These two run once, at start-up, and optimising their libraries' templates fully only slows the
# build. -O0 would slow the server, as the linker may keep their copies of inline functions.
set_source_files_properties(command_line.cc toml_file.cc PROPERTIES
  COMPILE_OPTIONS $<IF:$<CONFIG:Debug>,-O0,-O1>)
