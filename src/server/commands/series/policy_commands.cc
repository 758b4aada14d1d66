#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "data/series/catalogue.h"
#include "server/commands/series/arguments.h"
#include "server/commands/series/families.h"
#include "server/commands/series/replies.h"

namespace footfall::commands {
namespace {

// A change to many series is logged as many records, unless it is part of a transaction.
auto CommitBetweenSeries(Call& call) {
  return [&call] {
    if (call.origin() == Origin::kClient) call.worker().journal.Commit();
  };
}

// False if it has replied with an error.
bool ChangePolicies(Call& call, series::StoredPolicies changed) {
  return Accept(call, call.services().catalogue.ChangePolicies(std::move(changed), call.context(),
                                                               CommitBetweenSeries(call)));
}

void UvPolicySet(Call& call) {
  series::StoredPolicies policies = call.services().catalogue.stored_policies();
  const std::vector<std::string> words(call.args().begin() + 3, call.args().end());
  if (const absl::Status status = policies.Set(call.arg(2), words); !status.ok()) {
    return call.reply().Error(fmt::format("ERR {}", Message(status)));
  }
  if (ChangePolicies(call, std::move(policies))) call.reply().Ok();
}

void UvPolicyDel(Call& call) {
  // Its series would go on with raw ids, whatever the configuration says.
  if (call.services().catalogue.ConfiguresKeyFor(call.arg(2))) {
    return call.reply().Error(
        "IDENTITY The configuration gives that policy an id key; take id-key-file out of it and "
        "restart first");
  }
  series::StoredPolicies policies = call.services().catalogue.stored_policies();
  const bool existed = policies.Remove(call.arg(2));
  if (existed && !ChangePolicies(call, std::move(policies))) return;
  call.reply().Integer(existed ? 1 : 0);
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

void UvPolicyApply(Call& call) {
  const auto count =
      call.services().catalogue.ApplyPolicy(call.arg(2), call.context(), CommitBetweenSeries(call));
  if (count) return call.reply().Integer(*count);
  call.reply().Error(
      fmt::format("ERR no policy has the glob {}; see UV.POLICY LIST", Quoted(call.arg(2))));
}

constexpr Flags kChangesPolicies = kWrite | kAllShards | kAdmin | kNoScript;

// clang-format off
constexpr Command kSeriesPolicyCommands[] = {
    {.name = "uv.policy|set", .syntax = "match key value [key value ...]", .arity = -5,
     .flags = kChangesPolicies, .handler = UvPolicySet,
     .summary = "Creates the policy for a glob, or changes some of its keys. The value none clears "
                "a key."},
    {.name = "uv.policy|del", .syntax = "match", .arity = 3,
     .flags = kChangesPolicies, .handler = UvPolicyDel,
     .summary = "Removes a policy. Answers 1 if there was one."},
    {.name = "uv.policy|list", .arity = 2,
     .handler = UvPolicyList,
     .summary = "Gives the policies in the order in which they are tried."},
    {.name = "uv.policy|apply", .syntax = "match", .arity = 3,
     .flags = kChangesPolicies, .handler = UvPolicyApply,
     .summary = "Gives existing keys their policy's deadlines, and rolls up those that are past "
                "them. Answers how many keys that changed."},
};
// clang-format on

}  // namespace

Family SeriesPolicyCommands() { return {"Policies", "hyperloglog", 0, kSeriesPolicyCommands}; }

}  // namespace footfall::commands
