find_package(OpenSSL 3 REQUIRED)
find_path(ASIO_INCLUDE_DIR asio/io_context.hpp REQUIRED)

footfall_library(net PRECOMPILED
  SOURCES address.cc connection.cc event_loop.cc listener.cc network.cc outbox.cc
          tls_context.cc tls_handshake.cc tls_session.cc transport.cc
  PUBLIC footfall::dispatch Threads::Threads
  PRIVATE OpenSSL::SSL spdlog::spdlog)
target_include_directories(footfall_net SYSTEM PUBLIC ${ASIO_INCLUDE_DIR})
target_compile_definitions(footfall_net PUBLIC ASIO_NO_DEPRECATED)

# GCC warns that ThreadSanitizer does not model Asio's fences. Nothing here depends on them: a
# handler passes between threads under the queue's mutex.
if(FOOTFALL_SANITIZE MATCHES thread AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_options(footfall_net PUBLIC -Wno-tsan)
endif()
