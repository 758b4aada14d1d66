footfall_precompile(footfall_system_headers
  HEADERS ${footfall_common_headers} spdlog/spdlog.h
  LINK absl::statusor fmt::fmt spdlog::spdlog)

# Declares the library footfall::NAME for one folder. PUBLIC lists what its headers need, and
# PRIVATE what only its sources need. PRECOMPILED is for a library that includes most of the headers
# above; any other would be slower with them.
function(footfall_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "PRECOMPILED" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(footfall_${name} STATIC ${arg_SOURCES})
  add_library(footfall::${name} ALIAS footfall_${name})
  target_include_directories(footfall_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(footfall_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(arg_PRECOMPILED)
    footfall_use_precompiled(footfall_${name} footfall_system_headers)
  endif()
endfunction()

# The architecture, lowest first. A file may include headers of its own folder and of those listed
# before it. scripts/check-layers reads this list, and refuses any other include.
add_subdirectory(base)
add_subdirectory(base/io)

add_subdirectory(sketch/hll)
add_subdirectory(sketch/fine)
add_subdirectory(sketch/rows)
add_subdirectory(sketch/library)

add_subdirectory(formats/resp)
add_subdirectory(formats/rdb)
add_subdirectory(formats/aof)

add_subdirectory(data/calendar)
add_subdirectory(data/changes)
add_subdirectory(data/keyspace)
add_subdirectory(data/series)
add_subdirectory(data/reports)
add_subdirectory(data/transfer)
add_subdirectory(data/persistence)

add_subdirectory(server/config)
add_subdirectory(server/acl)
add_subdirectory(server/scripting)
add_subdirectory(server/sessions)
add_subdirectory(server/remote)
add_subdirectory(server/replication)
add_subdirectory(server/cluster)
add_subdirectory(server/failover)
add_subdirectory(server/migration)
add_subdirectory(server/gathering)
add_subdirectory(server/dispatch)
add_subdirectory(server/relay)
add_subdirectory(server/commands/common)
add_subdirectory(server/commands/series)
add_subdirectory(server/commands)
add_subdirectory(server/net)
add_subdirectory(server/http)
add_subdirectory(server)

add_subdirectory(tools/check)
add_subdirectory(tools/logs)
add_subdirectory(tools/client)
add_subdirectory(tools/export)
add_subdirectory(tools/import)
add_subdirectory(tools/demo)
add_subdirectory(tools/cluster)
add_subdirectory(tools)
