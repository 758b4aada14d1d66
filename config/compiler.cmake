# How every file is compiled, and what makes compiling it again quick.

# A fused multiply-add rounds differently, and counts must equal Redis's on every CPU.
add_compile_options(-ffp-contract=off)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
if(FOOTFALL_SANITIZE)
  add_compile_options(-fsanitize=${FOOTFALL_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${FOOTFALL_SANITIZE})
endif()

# No object file holds the path of this clone, so ccache can serve a clone at another path.
add_compile_options(-ffile-prefix-map=${PROJECT_SOURCE_DIR}=.)
find_program(CCACHE_PROGRAM ccache)
if(CCACHE_PROGRAM AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # ccache needs the first two kinds of sloppiness for precompiled headers, and the others for files
  # that were generated a moment ago.
  set(CMAKE_CXX_COMPILER_LAUNCHER
    env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_PCH_EXTSUM=1
        CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    ${CCACHE_PROGRAM})
endif()

# CMake would also pass the header's absolute path, in a form that ccache does not make relative.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set(CMAKE_CXX_COMPILE_OPTIONS_USE_PCH -Xclang -include-pch -Xclang <PCH_FILE>)
endif()

# Declares the target NAME, which precompiles HEADERS from the system and from the libraries LINK.
# Most of what the compiler reads is such headers.
function(footfall_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LINK")
  file(CONFIGURE OUTPUT ${name}.cc CONTENT "")
  add_library(${name} STATIC ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(${name} PUBLIC ${arg_LINK})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  list(TRANSFORM arg_HEADERS REPLACE ".+" "<\\0>")
  target_precompile_headers(${name} PRIVATE ${arg_HEADERS})
  # Clang's holds the path of this clone, so ccache hashes this file in its place. It still sees the
  # text of every header that a file includes, which is preprocessed as if it were not precompiled.
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    file(CONFIGURE OUTPUT CMakeFiles/${name}.dir/cmake_pch.hxx.pch.sum CONTENT "${arg_HEADERS}")
  endif()
endfunction()

# The target must have the optimisation level and the sanitizers that the headers were compiled with.
function(footfall_use_precompiled target precompiled)
  target_link_libraries(${target} PRIVATE ${precompiled})
  target_precompile_headers(${target} REUSE_FROM ${precompiled})
endfunction()

set(footfall_common_headers
  algorithm array atomic chrono condition_variable deque filesystem functional map memory mutex
  optional set span string thread vector
  absl/container/inlined_vector.h absl/functional/function_ref.h absl/status/statusor.h
  absl/time/time.h base/fmt_instances.h)
