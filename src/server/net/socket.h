#pragma once

#include <asio/generic/stream_protocol.hpp>
#include <asio/io_context.hpp>

namespace footfall::net {

// TCP and Unix sockets alike.
using Protocol = asio::generic::stream_protocol;
using Socket = asio::basic_stream_socket<Protocol, asio::io_context::executor_type>;

}  // namespace footfall::net
