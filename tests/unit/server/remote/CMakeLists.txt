footfall_test(remote SOURCES call_test.cc channel_test.cc LINK footfall::remote)
