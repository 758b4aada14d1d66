#include "server/relay/policy_order.h"

#include "base/text.h"

namespace footfall::relay {

std::optional<Outcome> PolicyOrder::Edit(series::StoredPolicies& policies) const {
  if (kind == kSet) {
    const absl::Status status = policies.Set(match, keys_and_values);
    if (!status.ok()) return Outcome{fmt::format("ERR {}", Message(status))};
  } else if (kind == kDel) {
    if (!policies.Remove(match)) return Outcome{.count = 0};
  } else if (policies.Find(match) == nullptr) {
    return Outcome{fmt::format("ERR no policy has the glob {}; see UV.POLICY LIST", Quoted(match))};
  }
  return std::nullopt;
}

bool PolicyOrder::ChangesIdentity(const series::StoredPolicies& before,
                                  const series::StoredPolicies& after) const {
  const auto identity_in = [&](const series::StoredPolicies& policies) {
    const calendar::Policy* policy = policies.FindNearest(match);
    return policy != nullptr ? policy->identity : calendar::Identity();
  };
  return !identity_in(before).CanBecome(identity_in(after));
}

Outcome PolicyOrder::Success(std::int64_t changed_keys) const {
  if (kind == kSet) return {};
  return {.count = kind == kDel ? 1 : changed_keys};
}

}  // namespace footfall::relay
