add_subdirectory(harness)

footfall_test(integration CONCURRENT
  SOURCES
    clients_test.cc
    command_generator.cc
    concurrency_test.cc
    differential_test.cc
    harness_test.cc
    import_test.cc
    listening_test.cc
    persistence_test.cc
    protocol_test.cc
    redis_conf_test.cc
    scripts_test.cc
    server_pair.cc
    snapshot_exchange_test.cc
    startup_test.cc
    tls_test.cc
  LINK test_harness)
target_compile_definitions(integration_test PRIVATE FOOTFALL_PROGRAM="$<TARGET_FILE:footfall>")
