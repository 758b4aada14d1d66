#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "integration/harness/system.h"
#include "support/reply.h"

namespace footfall::test {

// Thrown on waiting for a reply from a server that has closed the connection.
struct ConnectionClosed : std::runtime_error {
  ConnectionClosed() : std::runtime_error("the server closed the connection") {}
};

// A command as clients send it.
std::string Encode(const Words& command);

// A blocking RESP client. No wait outlasts kPatience.
class Client {
 public:
  // `address` is numeric, IPv4 or IPv6.
  static Client OverTcp(const std::string& address, int port);
  static Client OverUnixSocket(const std::string& path);

  // `line` is in redis-cli's quoting.
  Reply Run(std::string_view line) { return Call(Split(line)); }
  Reply Call(const Words& command);
  // Sends every command before it reads a reply.
  std::vector<Reply> Pipeline(const std::vector<Words>& commands);
  std::string Info(std::string_view field) { return InfoField(Run("INFO"), field); }

  // If the server has closed the connection, only the next read says so.
  void Send(std::string_view bytes);
  void FinishSending();

  Reply Read();
  // The last reply that was read, as it was on the wire.
  const std::string& last_reply_bytes() const { return last_reply_bytes_; }
  // Whatever else arrives before the server closes the connection.
  std::string ReadUntilClosed();

 private:
  explicit Client(Descriptor socket) : socket_(std::move(socket)) {}

  // Waits for more input. False at its end.
  bool Receive();

  Descriptor socket_;
  std::string input_;
  std::size_t consumed_ = 0;
  std::string last_reply_bytes_;
};

}  // namespace footfall::test
