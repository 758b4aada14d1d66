// Sends the replies of an event loop's clients together, once all that were ready have been served.
// One write to the log then covers them all, and a client process with many connections is woken
// once rather than for each. A client that seems to be alone does not wait.
#pragma once

#include <memory>
#include <vector>

#include <asio/io_context.hpp>

namespace footfall::net {

class Connection;

// Only the loop's thread uses it.
class Outbox {
 public:
  explicit Outbox(asio::io_context& io) : io_(io) {}

  // Calls the connection's SendReplies, and then its CarryOn if that says so. That is at once if no
  // other client has been served since its last batch, because waiting takes a system call.
  void Add(std::shared_ptr<Connection> connection);
  // Does that now.
  void Empty();

 private:
  asio::io_context& io_;
  std::vector<std::shared_ptr<Connection>> waiting_;
  const Connection* latest_ = nullptr;  // Only compared, since it may have gone.
};

}  // namespace footfall::net
