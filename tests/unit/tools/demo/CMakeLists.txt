footfall_test(demo SOURCES traffic_test.cc LINK footfall::demo)
