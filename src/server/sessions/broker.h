#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "server/sessions/session.h"

namespace footfall::sessions {

enum class Topic { kChannel, kPattern };

inline Session::Names& SubscriptionsOf(Session& session, Topic topic) {
  return topic == Topic::kChannel ? session.channels : session.patterns;
}

// Pub/sub. Thread-safe; a function that takes a session needs that session's thread. Messages
// from other clients reach all subscribers in the same order.
class Broker {
 public:
  void Subscribe(Session& session, Topic topic, std::string_view name);
  void Unsubscribe(Session& session, Topic topic, std::string_view name);
  void UnsubscribeAll(Session& session);

  // Returns the number of deliveries. The publisher is null if it is the server itself.
  std::size_t Publish(Session* publisher, std::string_view channel, std::string_view payload) const;

  std::size_t Count(Topic topic) const;
  std::vector<std::string> ChannelsMatching(std::string_view pattern) const;
  std::size_t SubscriberCount(std::string_view channel) const;

 private:
  // By name, and then by client id.
  using Subscribers = std::map<std::string, std::map<std::int64_t, const Mailbox*>, std::less<>>;

  Subscribers& subscribers(Topic topic) { return topic == Topic::kChannel ? channels_ : patterns_; }

  mutable std::mutex mutex_;
  Subscribers channels_;
  Subscribers patterns_;
};

}  // namespace footfall::sessions
