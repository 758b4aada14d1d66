footfall_test(config CONCURRENT
  SOURCES command_line_test.cc config_file_test.cc live_settings_test.cc redis_file_test.cc
          table_test.cc toml_file_test.cc
  LINK footfall::config)
