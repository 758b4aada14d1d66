find_package(GTest REQUIRED)
include(GoogleTest)

# Compiling GoogleTest's templates dominates the build, so a folder's tests are compiled together and
# lightly optimised. Names in anonymous namespaces must therefore be unique within a folder.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# Clang's -Og is its -O1, which takes three times as long as -O0.
add_compile_options($<IF:$<CXX_COMPILER_ID:Clang>,-O0,-Og>)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

# GCC defines this by itself, and Clang 16 does not.
if(FOOTFALL_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_compile_definitions(__SANITIZE_ADDRESS__)
endif()

footfall_precompile(test_system_headers
  HEADERS ${footfall_common_headers} future random gmock/gmock.h gtest/gtest.h
  LINK absl::statusor fmt::fmt GTest::gmock)

# There are two test programs, because linking is not cached: unit_tests runs everything in its own
# process, and system_tests starts real servers.
foreach(program unit_tests system_tests)
  add_executable(${program})
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_link_libraries(${program} PRIVATE GTest::gtest_main)
  gtest_discover_tests(${program} DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
endforeach()

# Declares a library of helpers that several folders' tests use.
function(footfall_test_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_library(${name} STATIC ${arg_SOURCES})
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  target_link_libraries(${name} PUBLIC ${arg_LINK} GTest::gmock)
  footfall_use_precompiled(${name} test_system_headers)
endfunction()

# Adds one folder's tests to the program that `test_program` names. CONCURRENT marks tests that use
# threads, which are all that a ThreadSanitizer build has.
function(footfall_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "CONCURRENT" "" "SOURCES;LINK")
  if(FOOTFALL_SANITIZE MATCHES thread AND NOT arg_CONCURRENT)
    return()
  endif()
  add_library(${name}_tests OBJECT ${arg_SOURCES})
  target_link_libraries(${name}_tests PRIVATE ${arg_LINK} test_support)
  footfall_use_precompiled(${name}_tests test_system_headers)
  target_link_libraries(${test_program} PRIVATE ${name}_tests)
endfunction()

# Found rather than listed, so that no folder's tests can be left out.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  set(test_program system_tests)
  if(folder MATCHES "/unit$")
    set(test_program unit_tests)
  endif()
  add_subdirectory(${folder})
endforeach()
