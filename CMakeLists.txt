cmake_minimum_required(VERSION 3.25)
project(footfall VERSION 0.1.0 LANGUAGES CXX)

option(FOOTFALL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(FOOTFALL_FUZZ "Build the fuzzers with the tests; needs Clang and a sanitizer" OFF)
option(FOOTFALL_LINT "Export compile commands for clang-tidy rather than for editors" OFF)
set(FOOTFALL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(config/compiler.cmake)

find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)

add_subdirectory(src)

if(PROJECT_IS_TOP_LEVEL)
  include(config/install.cmake)
  include(config/debian/package.cmake)
endif()

if(FOOTFALL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(FOOTFALL_LINT)
  include(config/lint.cmake)
endif()
