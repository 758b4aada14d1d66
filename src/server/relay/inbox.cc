#include "server/relay/inbox.h"

#include <algorithm>
#include <cstddef>

namespace footfall::relay {

void Inbox::Deliver(std::string_view sender, std::int64_t number, std::string_view channel,
                    std::string_view payload) {
  constexpr std::size_t kMostSenders = 4096;  // Each restart of a node makes another.
  const std::lock_guard lock(mutex_);
  auto known = senders_.find(sender);
  if (known == senders_.end()) {
    if (senders_.size() >= kMostSenders) {
      senders_.erase(std::ranges::min_element(
          senders_, {}, [](const auto& each) { return each.second.last_turn; }));
    }
    known = senders_.emplace(sender, Sender{}).first;
  }
  if (number <= known->second.last_number) return;
  known->second = {number, ++turns_};
  broker_.Publish(nullptr, channel, payload);
}

}  // namespace footfall::relay
