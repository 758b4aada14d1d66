footfall_test(dispatch SOURCES dispatcher_test.cc replayer_test.cc LINK test_server)
