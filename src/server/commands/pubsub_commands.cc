#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/glob.h"
#include "server/commands/common/arguments.h"
#include "server/commands/families.h"
#include "server/dispatch/command_table.h"
#include "server/failover/coordinator.h"
#include "server/relay/relay.h"
#include "server/sessions/broker.h"

namespace footfall::commands {
namespace {

using sessions::Topic;

// Each name gets a reply of its own, which starts with the command's name.
void Confirm(Call& call, std::optional<std::string> name) {
  const auto write = [what = call.command().name, name = std::move(name),
                      count = call.session().subscription_count()](Session& session) {
    session.reply.Push(3);
    session.reply.Bulk(what);
    name ? session.reply.Bulk(*name) : session.reply.Null();
    session.reply.Integer(static_cast<std::int64_t>(count));
  };
  if (!call.session().muted()) return write(call.session());
  // It is a message too, which CLIENT REPLY does not silence.
  call.session().own_messages.emplace_back(write);
}

template <Topic Kind>
void Subscribe(Call& call) {
  const resp::Arguments names = call.args().subspan(1);
  if (Kind == Topic::kPattern && std::ranges::any_of(names, GlobIsTooComplex)) {
    return call.reply().Error(kGlobTooComplex);
  }
  for (const std::string_view name : names) {
    call.services().broker.Subscribe(call.session(), Kind, name);
    if (call.session().CloseIfHoldingOver(call.settings().client_query_buffer_limit)) return;
    Confirm(call, std::string(name));
  }
}

template <Topic Kind>
void Unsubscribe(Call& call) {
  std::vector<std::string> names(call.args().begin() + 1, call.args().end());
  const Session::Names& current = sessions::SubscriptionsOf(call.session(), Kind);
  if (names.empty()) names.assign(current.begin(), current.end());
  if (names.empty()) return Confirm(call, std::nullopt);
  for (const std::string& name : names) {
    call.services().broker.Unsubscribe(call.session(), Kind, name);
    Confirm(call, name);
  }
}

// A hello can make this server follow another, so only a user who could order that is believed.
void HeedHello(const Call& call) {
  const auto may_run = [&](std::string_view name) {
    return call.session().user->MayRun(call.services().table.Find(name)->id);
  };
  if (call.worker().replaying() || !(may_run("replicaof") || may_run("slaveof"))) return;
  const std::optional<failover::Hello> hello = failover::Hello::Parse(call.arg(2));
  if (!hello || call.origin() != Origin::kClient) return;
  call.services().failover.guard().Hear(*hello, call.session().peer.id);
  call.services().failover.Wake();
}

void Publish(Call& call) {
  const bool is_hello = call.arg(1) == failover::kHelloChannel;
  if (is_hello) HeedHello(call);
  const std::size_t deliveries =
      call.services().broker.Publish(&call.session(), call.arg(1), call.arg(2));
  // No pause holds a hello back, but it must then leave the stream as it is.
  if (!is_hello ||
      call.services().replication.pause().scope() == replication::Pause::Scope::kNothing) {
    call.worker().journal.Announce(call.args(), /*at_once=*/call.held_shards() == 0);
  }
  // Each group has its own hellos. What is replayed has been sent on by its publisher's node.
  if (!is_hello && !call.worker().replaying() && call.services().cluster.enabled() &&
      call.services().relay != nullptr) {
    call.services().relay->outbox().Send(call.arg(1), call.arg(2));
  }
  call.reply().Integer(static_cast<std::int64_t>(deliveries));
}

void PubSubChannels(Call& call) {
  if (call.args().size() > 3) return call.reply().Error(WrongArity(call.command().name));
  const std::string_view pattern = call.args().size() == 3 ? call.arg(2) : "*";
  if (GlobIsTooComplex(pattern)) return call.reply().Error(kGlobTooComplex);
  call.reply().Strings(call.services().broker.ChannelsMatching(pattern));
}

void PubSubNumSub(Call& call) {
  call.reply().Array(2 * (call.args().size() - 2));
  for (const std::string_view channel : call.args().subspan(2)) {
    const std::size_t count = call.services().broker.SubscriberCount(channel);
    call.reply().Field(channel).Integer(static_cast<std::int64_t>(count));
  }
}

void PubSubNumPat(Call& call) {
  call.reply().Integer(static_cast<std::int64_t>(call.services().broker.Count(Topic::kPattern)));
}

constexpr Flags kSubscriptionFlags = kNoScript | kWhileSubscribed;

// clang-format off
constexpr Command kPubSubCommands[] = {
    {.name = "subscribe", .syntax = "channel [channel ...]", .arity = -2,
     .flags = kSubscriptionFlags | kSubscribesChannels, .handler = Subscribe<Topic::kChannel>,
     .summary = "Listens to channels."},
    {.name = "psubscribe", .syntax = "pattern [pattern ...]", .arity = -2,
     .flags = kSubscriptionFlags | kSubscribesPatterns, .handler = Subscribe<Topic::kPattern>,
     .summary = "Listens to the channels that match globs."},
    {.name = "unsubscribe", .syntax = "[channel ...]", .arity = -1,
     .flags = kSubscriptionFlags, .handler = Unsubscribe<Topic::kChannel>,
     .summary = "Stops listening to those channels, or to all."},
    {.name = "punsubscribe", .syntax = "[pattern ...]", .arity = -1,
     .flags = kSubscriptionFlags, .handler = Unsubscribe<Topic::kPattern>,
     .summary = "Stops listening to those patterns, or to all."},
    {.name = "publish", .syntax = "channel message", .arity = 3,
     .flags = kFast | kPublishes | kMayReplicate, .handler = Publish,
     .summary = "Sends a message, and answers how many subscriptions it reached on this server."},
    {.name = "pubsub|channels", .syntax = "[pattern]", .arity = -2,
     .handler = PubSubChannels,
     .summary = "Lists the channels that have subscribers."},
    {.name = "pubsub|numsub", .syntax = "[channel ...]", .arity = -2,
     .handler = PubSubNumSub,
     .summary = "Gives the number of subscribers of each channel."},
    {.name = "pubsub|numpat", .arity = 2,
     .handler = PubSubNumPat,
     .summary = "Gives the number of patterns that have subscribers."},
};
// clang-format on

}  // namespace

Family PubSubCommands() {
  return {"Pub/sub", "pubsub", acl::kPubSub, kPubSubCommands, kWhileLoading};
}

}  // namespace footfall::commands
