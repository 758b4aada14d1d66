find_package(PkgConfig REQUIRED)
pkg_check_modules(lua REQUIRED IMPORTED_TARGET lua5.1-c++)

footfall_test(scripting CONCURRENT
  SOURCES analysis_test.cc api_test.cc cache_test.cc limits_test.cc pattern_test.cc sandbox_test.cc
  LINK footfall::scripting PkgConfig::lua spdlog::spdlog)
