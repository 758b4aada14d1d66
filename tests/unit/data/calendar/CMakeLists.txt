footfall_test(calendar
  SOURCES against_libc_test.cc parsing_test.cc
  LINK footfall::calendar)
