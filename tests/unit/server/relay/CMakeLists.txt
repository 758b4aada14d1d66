footfall_test(policy_merge SOURCES policy_merge_test.cc LINK test_server)
