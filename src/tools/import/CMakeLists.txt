find_package(OpenSSL 3 REQUIRED)
find_package(simdjson REQUIRED)
find_package(ZLIB REQUIRED)

footfall_library(import
  SOURCES address.cc client.cc common_log.cc csv_row.cc csv_table.cc day_finder.cc decoding.cc
          detection.cc endpoint.cc fields.cc import.cc inputs.cc json_lines.cc line_reader.cc
          progress.cc report.cc scanner.cc tally.cc timestamp.cc tls.cc w3c_log.cc
  PUBLIC footfall::base footfall::calendar footfall::hll
  PRIVATE footfall::remote OpenSSL::SSL simdjson::simdjson ZLIB::ZLIB)

# One unit, so that the steps that each line goes through can be inlined into each other.
set_target_properties(footfall_import PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
