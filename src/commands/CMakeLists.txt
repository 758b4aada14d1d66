footfall_library(commands
  SOURCES arguments.cc command_table.cc connection_commands.cc counter_commands.cc
          database_commands.cc dispatcher.cc dump_commands.cc expiry_commands.cc hll_commands.cc
          info_command.cc key_commands.cc server_commands.cc statistics.cc string_commands.cc
  PUBLIC footfall::config footfall::keyspace footfall::resp
  PRIVATE footfall::rdb footfall::storage)
