#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "server/sessions/broker.h"

namespace footfall::relay {

// Hands other nodes' messages to this one's subscribers. A sender that has had no answer sends
// again, so each message has a number. Thread-safe; its mutex comes before the broker's.
class Inbox {
 public:
  explicit Inbox(const sessions::Broker& broker) : broker_(broker) {}

  // `sender` is the id of a node's run. It passes over a number that is not above the last.
  void Deliver(std::string_view sender, std::int64_t number, std::string_view channel,
               std::string_view payload);

 private:
  struct Sender {
    std::int64_t last_number = 0;
    std::uint64_t last_turn = 0;
  };

  const sessions::Broker& broker_;
  std::mutex mutex_;
  std::map<std::string, Sender, std::less<>> senders_;
  std::uint64_t turns_ = 0;
};

}  // namespace footfall::relay
