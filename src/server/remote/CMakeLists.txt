find_package(OpenSSL 3 REQUIRED)
find_path(ASIO_INCLUDE_DIR asio/io_context.hpp REQUIRED)

add_library(footfall_asio INTERFACE)
target_include_directories(footfall_asio SYSTEM INTERFACE ${ASIO_INCLUDE_DIR})
target_compile_definitions(footfall_asio INTERFACE ASIO_NO_DEPRECATED)
# GCC warns that ThreadSanitizer does not model Asio's fences. Nothing here depends on them: a
# handler passes between threads under the queue's mutex.
if(FOOTFALL_SANITIZE MATCHES thread AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  target_compile_options(footfall_asio INTERFACE -Wno-tsan)
endif()

footfall_library(remote
  SOURCES answers.cc call.cc channel.cc dialer.cc failure.cc peer_link.cc peers.cc reply.cc
  PUBLIC footfall::base footfall::config footfall::io footfall::resp
  PRIVATE footfall_asio OpenSSL::SSL spdlog::spdlog)
