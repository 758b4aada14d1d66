set(parsers footfall_aof footfall_base footfall_config footfall_fine footfall_hll
            footfall_client footfall_logs footfall_rdb footfall_remote footfall_resp footfall_rows
            footfall_transfer)

# Every build declares the program, so that clang-tidy sees it.
add_executable(fuzzer
  aof_target.cc config_target.cc driver.cc fine_target.cc import_target.cc rdb_target.cc
  reply_target.cc resp_target.cc rows_target.cc sketch_target.cc ../unit/sketch/hll/model.cc)
set_target_properties(fuzzer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(fuzzer PRIVATE ${parsers} test_support GTest::gmock)
if(NOT FOOTFALL_FUZZ)
  set_target_properties(fuzzer PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

# Only the parsers report coverage. Other programs still link: the sanitizer has empty hooks.
foreach(library IN LISTS parsers)
  target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()
target_compile_options(fuzzer PRIVATE -O1)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)

function(footfall_fuzz_test target runs)
  add_test(NAME Fuzz.${target} COMMAND fuzzer --target=${target} -seed=1 -runs=${runs} -verbosity=0)
endfunction()

footfall_fuzz_test(aof 2000)
footfall_fuzz_test(config 600)
footfall_fuzz_test(fine 1000)
footfall_fuzz_test(import 3000)
footfall_fuzz_test(rdb 3000)
footfall_fuzz_test(reply 3000)
footfall_fuzz_test(resp 20000)
footfall_fuzz_test(rows 5000)
footfall_fuzz_test(sketch 1000)
