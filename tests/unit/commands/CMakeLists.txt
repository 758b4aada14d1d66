footfall_test(commands
  SOURCES acl_test.cc config_test.cc connection_test.cc database_test.cc dispatcher_test.cc
          dump_test.cc expiry_test.cc fixture.cc hll_test.cc info_test.cc key_test.cc
          reference_test.cc string_test.cc
  LINK footfall::commands footfall::storage test_support)
