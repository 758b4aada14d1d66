add_library(test_support STATIC reply.cc simulated_file_system.cc)
target_link_libraries(test_support PUBLIC footfall::base)
