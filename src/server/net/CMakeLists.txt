find_package(OpenSSL 3 REQUIRED)

footfall_library(net PRECOMPILED
  SOURCES address.cc connection.cc event_loop.cc listener.cc network.cc outbox.cc
          tls_context.cc tls_handshake.cc tls_session.cc transport.cc
  PUBLIC footfall::dispatch footfall_asio Threads::Threads
  PRIVATE OpenSSL::SSL spdlog::spdlog)
