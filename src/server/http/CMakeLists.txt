find_package(nlohmann_json 3.11 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)
pkg_check_modules(re2 REQUIRED re2)
find_file(FOOTFALL_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js REQUIRED)

# Compiles the page's files in, as the rows of a table in assets.cc.
file(GLOB assets CONFIGURE_DEPENDS page/*)
list(APPEND assets ${FOOTFALL_CHART_JS})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${assets})
set(rows "")
foreach(asset IN LISTS assets)
  cmake_path(GET asset FILENAME name)
  file(READ ${asset} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  string(APPEND rows "{\"${name}\", \"${bytes}\"sv},\n")
endforeach()
file(CONFIGURE OUTPUT assets.inc CONTENT "@rows@" @ONLY)

footfall_library(http PRECOMPILED
  SOURCES assets.cc breakdown_api.cc cohort_api.cc daemon.cc exchange.cc gateway.cc guard.cc
          json.cc local_client.cc message.cc metrics.cc question.cc series_api.cc series_list.cc
          series_pages.cc server_api.cc site.cc steps.cc trend_api.cc
  PUBLIC footfall::commands footfall::net
  PRIVATE absl::strings nlohmann_json::nlohmann_json PkgConfig::microhttpd
          ${re2_LINK_LIBRARIES} spdlog::spdlog)
target_include_directories(footfall_http SYSTEM PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR} ${re2_INCLUDE_DIRS})
