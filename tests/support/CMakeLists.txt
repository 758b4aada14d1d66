add_library(test_support STATIC reply.cc simulated_file_system.cc)
target_link_libraries(test_support PUBLIC footfall::base)

add_library(test_server STATIC test_server.cc)
target_link_libraries(test_server PUBLIC footfall::commands footfall::persistence test_support GTest::gtest)
