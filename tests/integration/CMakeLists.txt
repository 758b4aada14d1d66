add_subdirectory(harness)

add_library(test_comparison STATIC command_generator.cc server_pair.cc)
target_link_libraries(test_comparison PUBLIC test_harness GTest::gmock)

footfall_test(integration CONCURRENT
  SOURCES
    clients_test.cc
    concurrency_test.cc
    differential_test.cc
    harness_test.cc
    import_test.cc
    listening_test.cc
    persistence_test.cc
    protocol_test.cc
    redis_conf_test.cc
    scripts_test.cc
    snapshot_exchange_test.cc
    startup_test.cc
    tls_test.cc
  LINK test_comparison)
target_compile_definitions(integration_test PRIVATE FOOTFALL_PROGRAM="$<TARGET_FILE:footfall>")
