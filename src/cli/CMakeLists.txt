add_executable(footfall main.cc)
set_target_properties(footfall PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(footfall PRIVATE footfall::config footfall::server)
