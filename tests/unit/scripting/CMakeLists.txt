footfall_test(scripting CONCURRENT
  SOURCES analysis_test.cc api_test.cc cache_test.cc limits_test.cc sandbox_test.cc
  LINK footfall::scripting spdlog::spdlog)
