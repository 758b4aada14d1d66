#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <system_error>
#include <utility>

#include "server/net/socket.h"
#include "server/net/tls_session.h"

namespace footfall::net {

// A client's bytes, over a non-blocking socket with or without TLS. A handler is never called from
// within the call that takes it, and must keep this object alive and in place.
class Transport {
 public:
  // `tls` is null, or has finished its handshake on `socket`.
  explicit Transport(Socket socket, std::unique_ptr<TlsSession> tls = nullptr)
      : socket_(std::move(socket)), tls_(std::move(tls)) {}

  bool is_open() const { return socket_.is_open(); }
  Socket::executor_type executor() { return socket_.get_executor(); }
  // Whether bytes have arrived that nothing has read.
  bool HasInput() const {
    std::error_code ignored;
    return socket_.available(ignored) > 0;
  }
  bool HasHungUp();

  // Copies the next byte from the socket without taking it, and calls `handler(error, bytes)`.
  template <typename Handler>
  void Peek(char& byte, Handler handler) {
    socket_.async_receive(asio::buffer(&byte, 1), Socket::message_peek, std::move(handler));
  }

  // The next Read begins with the handshake.
  void StartTls(const TlsContext& context) {
    tls_ = std::make_unique<TlsSession>(context, socket_.native_handle());
  }
  bool is_tls() const { return tls_ != nullptr; }
  // Why TLS broke. Empty if it has not.
  std::string_view tls_failure() const { return tls_ ? tls_->failure() : std::string_view(); }

  // Calls `handler(error, bytes)` once some bytes are in `room`, or none ever will be.
  template <typename Handler>
  void Read(std::span<char> room, Handler handler) {
    if (tls_) return ReadTls(room, std::move(handler));
    socket_.async_read_some(asio::buffer(room.data(), room.size()), std::move(handler));
  }

  // Sends what it can without waiting. The rest must be the start of what is written next.
  std::size_t Write(std::string_view bytes, std::error_code& error) {
    return tls_ ? WriteTls(bytes, error) : socket_.write_some(asio::buffer(bytes), error);
  }

  // Calls `handler(error)` once Write may get further.
  template <typename Handler>
  void AwaitRoom(Handler handler) {
    socket_.async_wait(Socket::wait_write, std::move(handler));
  }

  void Close();

 private:
  using ReadHandler = std::function<void(std::error_code, std::size_t)>;

  void ReadTls(std::span<char> room, ReadHandler handler);
  void DecryptAfter(Socket::wait_type event, std::span<char> room, ReadHandler handler);
  void Decrypt(std::span<char> room, ReadHandler handler);
  std::size_t WriteTls(std::string_view bytes, std::error_code& error);

  Socket socket_;
  std::unique_ptr<TlsSession> tls_;  // Ends with the socket, whose descriptor is then reused.
};

}  // namespace footfall::net
