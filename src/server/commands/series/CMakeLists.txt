footfall_library(series_commands PRECOMPILED
  SOURCES access.cc arguments.cc breakdown_commands.cc catalogue_commands.cc cohort_commands.cc
          dump_commands.cc import_commands.cc read_commands.cc reading.cc trend_command.cc words.cc
          write_commands.cc
          gathering_commands.cc lines.cc listing.cc other_groups.cc policy_commands.cc
          top_command.cc
  PUBLIC footfall::command_arguments footfall::relay footfall::reports footfall::transfer
  PRIVATE footfall::sha1 spdlog::spdlog)
