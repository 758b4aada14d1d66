# Declares the library footfall::NAME for one folder. PUBLIC lists what its headers need, and
# PRIVATE what only its sources need.
function(footfall_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(footfall_${name} STATIC ${arg_SOURCES})
  add_library(footfall::${name} ALIAS footfall_${name})
  target_include_directories(footfall_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(footfall_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
endfunction()

footfall_add_folders()
