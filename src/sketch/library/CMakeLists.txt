footfall_library(api SOURCES sketch.cc PRIVATE footfall::hll)

# Users see the public headers, and none of those under src.
set_target_properties(footfall_api PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")
target_include_directories(footfall_api PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(footfall_api INTERFACE cxx_std_20)
