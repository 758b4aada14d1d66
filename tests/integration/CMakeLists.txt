add_subdirectory(harness)

footfall_test_library(test_comparison
  SOURCES command_generator.cc server_pair.cc
  LINK test_harness)

footfall_test(integration CONCURRENT
  SOURCES
    clients_test.cc
    concurrency_test.cc
    demo_test.cc
    differential_test.cc
    export_test.cc
    harness_test.cc
    import_once_test.cc
    import_policy_test.cc
    import_test.cc
    listening_test.cc
    persistence_test.cc
    protocol_test.cc
    redis_conf_test.cc
    scripts_test.cc
    snapshot_exchange_test.cc
    startup_test.cc
    tls_test.cc
  LINK footfall::demo footfall::export_tool test_comparison)
