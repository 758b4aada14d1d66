footfall_test(api SOURCES sketch_test.cc LINK footfall::api)
