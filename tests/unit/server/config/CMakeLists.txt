footfall_test(config CONCURRENT
  SOURCES cgroup_test.cc client_memory_test.cc command_line_test.cc config_file_test.cc
          live_settings_test.cc redis_file_test.cc table_test.cc toml_file_test.cc
  LINK footfall::config)
