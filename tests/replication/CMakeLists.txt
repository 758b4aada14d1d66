footfall_test(replication CONCURRENT
  SOURCES
    failover_test.cc
    faults_test.cc
    first_sync_test.cc
    links.cc
    pairs_test.cc
    pause_test.cc
    restart_test.cc
    roles_test.cc
    series_test.cc
    translation_test.cc
  LINK test_comparison footfall::api)
