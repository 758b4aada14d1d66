cmake_minimum_required(VERSION 3.25)
project(footfall VERSION 0.1.0 LANGUAGES CXX)

option(FOOTFALL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(FOOTFALL_FUZZ "Build the fuzzers with the tests; needs Clang and a sanitizer" OFF)
set(FOOTFALL_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE_PROGRAM})
endif()

# A fused multiply-add rounds differently, and counts must equal Redis's on every CPU.
add_compile_options(-ffp-contract=off)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
if(FOOTFALL_SANITIZE)
  add_compile_options(-fsanitize=${FOOTFALL_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${FOOTFALL_SANITIZE})
endif()

find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)

# Adds every folder below the current one that has a CMakeLists.txt.
function(footfall_add_folders)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

add_subdirectory(src)

if(PROJECT_IS_TOP_LEVEL)
  include(config/install.cmake)
  include(config/debian/package.cmake)
endif()

if(FOOTFALL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
