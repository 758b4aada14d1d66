find_package(GTest REQUIRED)
include(GoogleTest)

add_custom_target(concurrent_tests)

# Compiling GoogleTest's headers dominates the build, so a folder's tests are compiled together and
# lightly optimised. Names in anonymous namespaces must therefore be unique within a folder.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
# Clang's -Og is its -O1, which takes three times as long as -O0.
add_compile_options($<IF:$<CXX_COMPILER_ID:Clang>,-O0,-Og>)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})

# GCC defines this by itself, and Clang 16 does not.
if(FOOTFALL_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_compile_definitions(__SANITIZE_ADDRESS__)
endif()

# Declares the executable NAME_test. CONCURRENT marks one that ThreadSanitizer should run.
function(footfall_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "CONCURRENT" "" "SOURCES;LINK")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE ${arg_LINK} GTest::gmock GTest::gtest_main)
  target_compile_definitions(${name}_test PRIVATE FOOTFALL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  if(arg_CONCURRENT)
    add_dependencies(concurrent_tests ${name}_test)
    set(labels PROPERTIES LABELS concurrent)
  endif()
  gtest_discover_tests(${name}_test DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES ${labels})
endfunction()

footfall_add_folders()
