#pragma once

#include <chrono>
#include <cstddef>
#include <deque>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "server/remote/peers.h"

namespace footfall::gathering {

// Lets only so many of the reads' questions go to a node at once, so that the nodes' hellos always
// find a connection. Thread-safe; its mutex is a leaf. Stop the peers before it is destroyed.
class PeerQueue {
 public:
  // The wait in the queue is a part of it.
  static constexpr std::chrono::seconds kPatience{10};

  // As Peers::Ask, but `done` may be called at once, on the caller's thread.
  void Ask(remote::Peers& peers, const config::Address& node, std::vector<std::string> command,
           remote::Peers::Done done);

 private:
  struct Question {
    std::vector<std::string> command;
    std::chrono::steady_clock::time_point deadline;
    remote::Peers::Done done;
  };
  struct Line {
    config::Address node;
    std::deque<Question> waiting;
    std::size_t open = 0;
    bool is_advancing = false;  // Or questions that fail at once would recurse.
  };

  void Advance(remote::Peers& peers, Line& line);
  void Send(remote::Peers& peers, Line& line, Question question);

  std::mutex mutex_;
  std::map<std::string, Line> lines_;  // By address.
};

}  // namespace footfall::gathering
