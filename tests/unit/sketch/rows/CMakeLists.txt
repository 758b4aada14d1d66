footfall_test(rows SOURCES numbering_test.cc table_test.cc LINK footfall::rows)
