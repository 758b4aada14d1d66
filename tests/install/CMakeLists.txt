# A sanitized library links only into a sanitized program, and is not what anyone installs.
if(FOOTFALL_SANITIZE OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(run ${CMAKE_CURRENT_SOURCE_DIR}/run)
add_test(NAME InstallTest.PrefixHasTheLibraryAndTheServer
  COMMAND ${run} prefix ${PROJECT_BINARY_DIR})
set_tests_properties(InstallTest.PrefixHasTheLibraryAndTheServer PROPERTIES
  ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}")

if(EXISTS /etc/debian_version)
  add_test(NAME InstallTest.DebianPackageHasTheService COMMAND ${run} package ${PROJECT_BINARY_DIR})
endif()
