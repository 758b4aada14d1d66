add_executable(footfall main.cc)
set_target_properties(footfall PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Linking mimalloc replaces malloc and new. A sanitizer brings its own.
if(NOT FOOTFALL_SANITIZE)
  find_package(mimalloc REQUIRED)
  target_link_libraries(footfall PRIVATE mimalloc)
endif()
target_link_libraries(footfall PRIVATE footfall::config footfall::server)
