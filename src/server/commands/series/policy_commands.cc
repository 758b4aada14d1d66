#include <string>
#include <utility>
#include <vector>

#include "server/commands/series/families.h"
#include "server/commands/series/replies.h"
#include "server/relay/own_policies.h"
#include "server/relay/relay.h"

namespace footfall::commands {
namespace {

using relay::PolicyOrder;

void WriteOutcome(resp::Writer& reply, const relay::Outcome& outcome) {
  if (!outcome.error.empty()) return reply.Error(outcome.error);
  outcome.count ? reply.Integer(*outcome.count) : reply.Ok();
}

void SendToEveryGroup(Call& call, PolicyOrder order) {
  call.session().state = Session::State::kWaiting;
  call.services().relay->Carry(
      std::move(order), [post = call.session().post](relay::Outcome outcome) {
        post([outcome = std::move(outcome)](Session& session) {
          if (session.state == Session::State::kWaiting) session.state = Session::State::kReady;
          if (!session.muted()) WriteOutcome(session.reply, outcome);
          session.reply.TakeErrorCode();  // Or the next command would be counted as failed.
        });
      });
}

template <PolicyOrder::Kind Kind>
void UvPolicy(Call& call) {
  PolicyOrder order{Kind, std::string(call.arg(2)), {call.args().begin() + 3, call.args().end()}};
  const bool is_alone = call.origin() == Origin::kClient;
  if (is_alone && call.services().cluster.enabled() && call.services().relay != nullptr)
    return SendToEveryGroup(call, std::move(order));
  WriteOutcome(call.reply(),
               relay::OwnPolicies(call.worker(), call.context(), is_alone).Obey(order));
}

void UvPolicyList(Call& call) {
  const std::vector<calendar::Policy>& policies = call.policies().all();
  call.reply().Array(policies.size());
  for (const calendar::Policy& policy : policies) {
    call.reply().Map(kPolicyFieldCount + kDetailPolicyFieldCount);
    WritePolicyFields(call.reply(), policy);
    WriteDetailPolicyFields(call.reply(), policy);
  }
}

constexpr Flags kChangesPolicies = kWrite | kSentToEveryGroup | kAllShards | kAdmin | kNoScript;

// clang-format off
constexpr Command kSeriesPolicyCommands[] = {
    {.name = "uv.policy|set", .syntax = "match key value [key value ...]", .arity = -5,
     .flags = kChangesPolicies, .handler = UvPolicy<PolicyOrder::kSet>,
     .summary = "Creates the policy for a glob, or changes some of its keys. The value none clears "
                "a key."},
    {.name = "uv.policy|del", .syntax = "match", .arity = 3,
     .flags = kChangesPolicies, .handler = UvPolicy<PolicyOrder::kDel>,
     .summary = "Removes a policy. Answers 1 if there was one."},
    {.name = "uv.policy|list", .arity = 2,
     .handler = UvPolicyList,
     .summary = "Gives the policies in the order in which they are tried."},
    {.name = "uv.policy|apply", .syntax = "match", .arity = 3,
     .flags = kChangesPolicies, .handler = UvPolicy<PolicyOrder::kApply>,
     .summary = "Gives existing keys their policy's deadlines, and rolls up those that are past "
                "them. Answers how many keys that changed."},
};
// clang-format on

}  // namespace

Family SeriesPolicyCommands() { return {"Policies", "hyperloglog", 0, kSeriesPolicyCommands}; }

}  // namespace footfall::commands
