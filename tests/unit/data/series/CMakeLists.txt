footfall_test(series
  SOURCES access_test.cc fixture.cc guide_test.cc model_test.cc reading_test.cc roll_up_test.cc
          writing_test.cc
  LINK spdlog::spdlog test_server)
