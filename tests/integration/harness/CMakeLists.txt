add_library(test_harness STATIC child_process.cc client.cc server_process.cc system.cc)
target_link_libraries(test_harness PUBLIC test_support Threads::Threads PRIVATE GTest::gtest)
target_compile_definitions(test_harness PRIVATE FOOTFALL_PROGRAM="$<TARGET_FILE:footfall>")
add_dependencies(test_harness footfall)
