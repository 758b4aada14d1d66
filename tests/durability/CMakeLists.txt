footfall_test(durability CONCURRENT
  SOURCES
    contents.cc
    crash_client.cc
    crash_test.cc
    damage_test.cc
    defaults_test.cc
    exchange_test.cc
    full_disk_test.cc
    log_files.cc
    model.cc
    replay_test.cc
    shared_keys.cc
    slow_sync_test.cc
  LINK test_comparison footfall::api)
