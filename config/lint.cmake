# The units that clang-tidy reads. It spends most of its time in library headers, which it cannot
# precompile, so each unit is the files of several folders together.

# Declares the unit NAME, of every target in those folders, in place of their own compile commands.
function(footfall_lint_unit name)
  add_library(lint_${name} OBJECT EXCLUDE_FROM_ALL)
  target_include_directories(lint_${name} PRIVATE src include tests)
  foreach(folder IN LISTS ARGN)
    get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      get_target_property(sources ${target} SOURCES)
      if(NOT sources)
        continue()
      endif()
      list(FILTER sources EXCLUDE REGEX "^/")  # Those are generated.
      list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/${folder}/)
      target_sources(lint_${name} PRIVATE ${sources})
      target_compile_definitions(lint_${name} PRIVATE
        $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
      set(includes $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
      target_include_directories(lint_${name} SYSTEM PRIVATE
        "$<FILTER:${includes},EXCLUDE,^${PROJECT_SOURCE_DIR}/(src|include|tests)$>")
      set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    endforeach()
  endforeach()
endfunction()

# A folder that is in none of these is a unit by itself.
footfall_lint_unit(src_formats src/base src/base/io src/sketch/rows src/sketch/library
  src/formats/resp src/formats/rdb src/formats/aof)
footfall_lint_unit(src_data src/data/calendar src/data/changes src/data/keyspace src/data/series
  src/data/reports src/data/transfer src/data/persistence)
footfall_lint_unit(src_peers src/server/acl src/server/sessions src/server/remote
  src/server/replication src/server/cluster src/server/failover src/server/migration)
footfall_lint_unit(src_commands src/server/gathering src/server/dispatch src/server/relay
  src/server/commands/common src/server/commands/series src/server/commands)
footfall_lint_unit(src_network src/server/net src/server/http src/server)
footfall_lint_unit(src_config src/server/config src/tools/check src/tools)
footfall_lint_unit(src_importer src/tools/logs src/tools/client src/tools/export src/tools/import
  src/tools/demo src/tools/cluster)

footfall_lint_unit(tests_formats tests/unit/base tests/unit/base/io tests/unit/sketch/hll
  tests/unit/sketch/fine tests/unit/sketch/rows tests/unit/sketch/library tests/unit/formats/resp
  tests/unit/formats/rdb tests/unit/formats/aof tests/unit/tools/check tests/unit/tools/logs
  tests/unit/tools/import tests/unit/tools/demo)
footfall_lint_unit(tests_data tests/support tests/unit/data/calendar tests/unit/data/keyspace
  tests/unit/data/series tests/unit/data/persistence tests/unit/data/persistence/aof)
footfall_lint_unit(tests_server tests/unit/server/config tests/unit/server/acl
  tests/unit/server/scripting tests/unit/server/remote tests/unit/server/replication
  tests/unit/server/cluster tests/unit/server/failover tests/unit/server/dispatch
  tests/unit/server/gathering tests/unit/server/relay tests/unit/server/commands)
footfall_lint_unit(tests_system tests/integration/harness tests/integration tests/cluster
  tests/clients tests/http tests/limits)
footfall_lint_unit(tests_faults tests/durability tests/replication tests/relay)
