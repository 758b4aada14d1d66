// Serves an event loop's ready clients in turn, and then sends their replies together. One write to
// the log then covers them all, and a client process with many connections is woken once rather
// than for each.
#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

namespace footfall::net {

class Connection;

// Only the loop's thread uses it.
class Round {
 public:
  // Has the connection's Serve called, after those of the ones that are waiting.
  void Join(std::shared_ptr<Connection> connection) { waiting_.push_back(std::move(connection)); }
  std::size_t waiting_count() const { return waiting_.size(); }
  // False if none is waiting. A busy script may use the round from inside this call.
  bool ServeNext();

  // Calls SendReplies of each that has been served, and then its CarryOn if that says so.
  void SendReplies();

 private:
  std::deque<std::shared_ptr<Connection>> waiting_;
  std::vector<std::shared_ptr<Connection>> served_;
};

}  // namespace footfall::net
