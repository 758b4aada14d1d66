find_package(LibArchive REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(re2 REQUIRED re2)
find_file(FOOTFALL_UAP_REGEXES regexes.yaml PATHS /usr/share/uap-core REQUIRED)

# Compiles in the patterns of uap-core's device "Spider", as the rows of a table in robots.cc.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${FOOTFALL_UAP_REGEXES})
file(READ ${FOOTFALL_UAP_REGEXES} yaml)
string(REPLACE ";" "\\x3b" yaml "${yaml}")
set(rule "- regex: '([^\n]*)'\n( +regex_flag: 'i'\n)? +device_replacement: 'Spider'")
string(REGEX MATCHALL "${rule}" rules "${yaml}")
if(NOT rules)
  message(FATAL_ERROR "${FOOTFALL_UAP_REGEXES} names no robots")
endif()
string(REGEX REPLACE "${rule};?" "R\"uap(\\1)uap\",\n" rows "${rules}")
# The bounds are for engines that backtrack, and would only multiply RE2's states.
string(REGEX REPLACE "\\.{[01],[0-9]+}" ".*" rows "${rows}")
file(CONFIGURE OUTPUT uap_robots.inc CONTENT "@rows@" @ONLY)

footfall_library(logs
  SOURCES address.cc container_log.cc csv_row.cc csv_table.cc day_finder.cc decoding.cc detection.cc
          fields.cc json_document.cc json_lines.cc json_object.cc line_splitter.cc log_format.cc
          log_format_syntax.cc own_hosts.cc proxy_watch.cc request.cc robots.cc scan_options.cc
          scanner.cc selector.cc text_log.cc timestamp.cc url.cc w3c_log.cc
  PUBLIC footfall::base footfall::calendar footfall::rows
  PRIVATE LibArchive::LibArchive ${re2_LINK_LIBRARIES} ZLIB::ZLIB)
target_include_directories(footfall_logs SYSTEM PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR} ${re2_INCLUDE_DIRS})

# One unit, so that the steps that each line goes through can be inlined into each other.
set_target_properties(footfall_logs PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
