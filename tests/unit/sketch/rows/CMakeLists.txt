footfall_test(rows SOURCES table_test.cc LINK footfall::rows)
