find_path(ASIO_INCLUDE_DIR asio/io_context.hpp REQUIRED)

footfall_library(net
  SOURCES connection.cc event_loop.cc listener.cc network.cc
  PUBLIC footfall::commands Threads::Threads
  PRIVATE spdlog::spdlog)
target_include_directories(footfall_net SYSTEM PUBLIC ${ASIO_INCLUDE_DIR})
target_compile_definitions(footfall_net PUBLIC ASIO_NO_DEPRECATED)
