footfall_test(acl CONCURRENT
  SOURCES file_test.cc log_test.cc rules_test.cc users_test.cc
  LINK footfall::acl)
