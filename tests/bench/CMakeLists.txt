find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(kernel_benchmarks EXCLUDE_FROM_ALL kernels.cc)
  target_compile_options(kernel_benchmarks PRIVATE -O2)
  target_link_libraries(kernel_benchmarks PRIVATE footfall::hll benchmark::benchmark)
endif()

add_executable(accuracy_tables EXCLUDE_FROM_ALL accuracy.cc ../unit/sketch/hll/simulation.cc)
target_compile_options(accuracy_tables PRIVATE -O3)
target_link_libraries(accuracy_tables PRIVATE footfall::hll)

add_executable(fine_accuracy_table EXCLUDE_FROM_ALL fine_accuracy.cc)
target_compile_options(fine_accuracy_table PRIVATE -O3)
target_link_libraries(fine_accuracy_table PRIVATE footfall::fine)

add_executable(floor_server EXCLUDE_FROM_ALL floor.cc)
target_compile_options(floor_server PRIVATE -O2)
target_link_libraries(floor_server PRIVATE footfall::base)
