footfall_test(series
  SOURCES access_test.cc breakdown_test.cc clock_jump_test.cc dump_test.cc editing_test.cc
          first_release_test.cc fixture.cc guide_test.cc identity_test.cc import_test.cc
          impossible_sketch_test.cc intervals_test.cc ledger_test.cc losses_test.cc model_test.cc
          policies_test.cc precision_model_test.cc precision_test.cc
          reading_test.cc roll_up_test.cc rows_model_test.cc rule_test.cc writing_test.cc
  LINK spdlog::spdlog test_server)
