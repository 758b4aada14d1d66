footfall_test(log CONCURRENT
  SOURCES content_test.cc faults_test.cc files_test.cc fixture.cc lost_files_test.cc
          recovery_test.cc released_files_test.cc
  LINK footfall::cli footfall::rdb spdlog::spdlog test_server)
