#include "server/sessions/broker.h"

#include <memory>

#include "base/glob.h"

namespace footfall::sessions {
namespace {

// The session and the broker each keep the name, in three nodes of trees between them.
std::size_t SubscriptionBytes(std::string_view name) { return 256 + 2 * name.size(); }

struct Publication {
  std::string channel;
  std::string payload;
};

// One message on its way to one client.
struct Delivery {
  std::shared_ptr<const Publication> message;
  Topic topic;
  std::string name;  // The channel or pattern by which it comes.

  void operator()(Session& session) const {
    const bool by_pattern = topic == Topic::kPattern;
    session.reply.Push(by_pattern ? 4 : 3);
    session.reply.Bulk(by_pattern ? "pmessage" : "message");
    if (by_pattern) session.reply.Bulk(name);
    session.reply.Bulk(message->channel);
    session.reply.Bulk(message->payload);
  }
};

Task IfStillSubscribed(Delivery delivery) {
  return [delivery = std::move(delivery)](Session& session) {
    if (SubscriptionsOf(session, delivery.topic).contains(delivery.name)) delivery(session);
  };
}

}  // namespace

void Broker::Subscribe(Session& session, Topic topic, std::string_view name) {
  if (!SubscriptionsOf(session, topic).emplace(name).second) return;
  session.subscription_bytes += SubscriptionBytes(name);
  const std::lock_guard lock(mutex_);
  subscribers(topic)[std::string(name)].emplace(session.peer.id, &session.post);
}

void Broker::Unsubscribe(Session& session, Topic topic, std::string_view name) {
  Session::Names& names = SubscriptionsOf(session, topic);
  const auto subscription = names.find(name);
  if (subscription == names.end()) return;
  session.subscription_bytes -= SubscriptionBytes(name);
  const std::lock_guard lock(mutex_);
  const auto entry = subscribers(topic).find(name);
  entry->second.erase(session.peer.id);
  if (entry->second.empty()) subscribers(topic).erase(entry);
  names.erase(subscription);
}

void Broker::UnsubscribeAll(Session& session) {
  for (const Topic topic : {Topic::kChannel, Topic::kPattern}) {
    const Session::Names& names = SubscriptionsOf(session, topic);
    while (!names.empty()) Unsubscribe(session, topic, *names.begin());
  }
}

std::size_t Broker::Publish(Session* publisher, std::string_view channel,
                            std::string_view payload) const {
  const auto message =
      std::make_shared<const Publication>(Publication{std::string(channel), std::string(payload)});
  std::size_t deliveries = 0;
  const auto deliver = [&](Topic topic, const Subscribers::value_type& entry) {
    const Delivery delivery{message, topic, entry.first};
    for (const auto& [id, post] : entry.second) {
      if (publisher != nullptr && id == publisher->peer.id) {
        publisher->own_messages.emplace_back(delivery);
      } else {
        (*post)(IfStillSubscribed(delivery));
      }
    }
    deliveries += entry.second.size();
  };

  const std::lock_guard lock(mutex_);
  if (const auto entry = channels_.find(channel); entry != channels_.end()) {
    deliver(Topic::kChannel, *entry);
  }
  for (const auto& entry : patterns_) {
    if (GlobMatches(entry.first, channel)) deliver(Topic::kPattern, entry);
  }
  return deliveries;
}

std::size_t Broker::Count(Topic topic) const {
  const std::lock_guard lock(mutex_);
  return topic == Topic::kChannel ? channels_.size() : patterns_.size();
}

std::vector<std::string> Broker::ChannelsMatching(std::string_view pattern) const {
  std::vector<std::string> names;
  const std::lock_guard lock(mutex_);
  for (const auto& [name, subscribers] : channels_) {
    if (GlobMatches(pattern, name)) names.push_back(name);
  }
  return names;
}

std::size_t Broker::SubscriberCount(std::string_view channel) const {
  const std::lock_guard lock(mutex_);
  const auto entry = channels_.find(channel);
  return entry == channels_.end() ? 0 : entry->second.size();
}

}  // namespace footfall::sessions
