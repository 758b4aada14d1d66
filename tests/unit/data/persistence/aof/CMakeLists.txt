footfall_test(log CONCURRENT
  SOURCES content_test.cc faults_test.cc files_test.cc fixture.cc released_files_test.cc
  LINK footfall::cli footfall::rdb spdlog::spdlog test_server)
