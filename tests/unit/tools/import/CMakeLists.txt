footfall_test(import SOURCES connection_test.cc visitor_test.cc LINK footfall::import)
