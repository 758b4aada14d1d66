footfall_test(config
  SOURCES command_line_test.cc table_test.cc toml_file_test.cc
  LINK footfall::config)
