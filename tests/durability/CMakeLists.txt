add_library(durability_support STATIC
  ../integration/command_generator.cc ../integration/server_pair.cc contents.cc log_files.cc)
target_link_libraries(durability_support PUBLIC test_harness PRIVATE GTest::gtest)

footfall_test(crash CONCURRENT
  SOURCES crash_client.cc crash_test.cc model.cc shared_keys.cc
  LINK durability_support footfall::api)

footfall_test(durability
  SOURCES damage_test.cc exchange_test.cc full_disk_test.cc replay_test.cc
  LINK durability_support)
