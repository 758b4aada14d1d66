footfall_test(dispatch SOURCES dispatcher_test.cc LINK test_server)
