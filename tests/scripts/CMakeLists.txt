if(NOT FOOTFALL_SANITIZE)
  add_test(NAME LayersTest.AnUpwardIncludeIsRefused
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_layers_test)
endif()
