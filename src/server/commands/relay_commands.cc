#include <optional>
#include <string>
#include <vector>

#include "base/numbers.h"
#include "base/sha1.h"
#include "server/commands/common/arguments.h"
#include "server/commands/families.h"
#include "server/dispatch/errors.h"
#include "server/dispatch/routing.h"
#include "server/failover/hello.h"
#include "server/relay/own_policies.h"
#include "server/relay/relay.h"
#include "server/replication/replication.h"

namespace footfall::commands {
namespace {

template <void (*Handler)(Call&, relay::Relay&)>
void WithRelay(Call& call) {
  if (!call.services().cluster.enabled() || call.services().relay == nullptr)
    return call.reply().Error(kNotACluster);
  Handler(call, *call.services().relay);
}

void ClusterPolicies(Call& call, relay::Relay& relay) {
  call.reply().Strings(relay.watch().Disagreements());
}

void PeerPolicies(Call& call, relay::Relay& relay) {
  // A replica's may be old, or not there yet.
  if (call.services().replication.role().is_replica())
    return call.reply().Error("READONLY This node is a replica");
  const auto offer = relay.watch().CurrentOffer();
  call.reply().Map(2);
  call.reply().Field("digest").Bulk(offer->digest);
  call.reply().Field("policies").Bulk(offer->digest == call.arg(2) ? "" : offer->text);
}

template <relay::Step Step>
void PeerChangePolicy(Call& call, relay::Relay& /*relay*/) {
  const auto proposed = series::StoredPolicies::Decode(call.arg(3));
  if (!proposed.ok()) return call.reply().Error(fmt::format("ERR {}", Message(proposed.status())));
  const relay::Outcome outcome = relay::OwnPolicies(call.worker(), call.context(), /*commits=*/true)
                                     .Run(Step, *proposed, call.arg(2));
  if (!outcome.error.empty()) return call.reply().Error(outcome.error);
  call.reply().Integer(outcome.count.value_or(0));
}

void PeerPublish(Call& call, relay::Relay& relay) {
  const resp::Arguments words = call.args().subspan(3);
  if (words.size() % 3 != 0) return call.reply().Error(WrongArity(call.command().name));
  if (call.arg(2).size() != kSha1HexSize) return call.reply().Error("ERR Invalid run id");
  std::vector<std::int64_t> numbers;
  for (std::size_t i = 0; i < words.size(); i += 3) {
    const std::optional<std::int64_t> number = ReadInteger(call, words[i]);
    if (!number) return;
    if (words[i + 1] == failover::kHelloChannel)
      return call.reply().Error("ERR Sentinel's hellos stay within their group");
    numbers.push_back(*number);
  }
  for (std::size_t i = 0; i < numbers.size(); ++i)
    relay.inbox().Deliver(call.arg(2), numbers[i], words[3 * i + 1], words[3 * i + 2]);
  call.reply().Ok();
}

constexpr Flags kForNodes = kAdmin | kNoScript | kNoMulti;

// clang-format off
constexpr Command kRelayCommands[] = {
    {.name = "cluster|policies", .arity = 2,
     .handler = WithRelay<ClusterPolicies>,
     .summary = "Gives a sentence for each difference between this group's policies and another's."},
    {.name = "peer|policies", .syntax = "digest", .arity = 3,
     .flags = kForNodes, .handler = WithRelay<PeerPolicies>,
     .summary = "For nodes: gives this group's policies, unless they still have that digest."},
    {.name = "peer|checkpolicy", .syntax = "match policies", .arity = 4,
     .flags = kForNodes | kAllShards, .handler = WithRelay<PeerChangePolicy<relay::Step::kCheck>>,
     .summary = "For nodes: fails if this group must refuse the change to that glob."},
    {.name = "peer|takepolicy", .syntax = "match policies", .arity = 4,
     .flags = kForNodes | kAllShards | kMayReplicate, .acl = acl::kWrite,
     .handler = WithRelay<PeerChangePolicy<relay::Step::kTake>>,
     .summary = "For nodes: takes that change, and any other that is later than this group's."},
    {.name = "peer|applypolicy", .syntax = "match policies", .arity = 4,
     .flags = kForNodes | kAllShards | kMayReplicate, .acl = acl::kWrite,
     .handler = WithRelay<PeerChangePolicy<relay::Step::kApply>>,
     .summary = "For nodes: the same, and then UV.POLICY APPLY in this group."},
    {.name = "peer|publish", .syntax = "run-id number channel message [number channel message ...]",
     .arity = -6,
     .flags = kForNodes | kWhileLoading | kAllowBusy, .acl = acl::kPubSub,
     .handler = WithRelay<PeerPublish>,
     .summary = "For nodes: hands messages to this node's subscribers, each only once."},
};
// clang-format on

}  // namespace

Family RelayCommands() {
  return {"Policies and messages in a cluster", "cluster", 0, kRelayCommands};
}

}  // namespace footfall::commands
