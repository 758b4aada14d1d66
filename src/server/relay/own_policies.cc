#include "server/relay/own_policies.h"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "data/series/policy_text.h"
#include "server/dispatch/invoke.h"

namespace footfall::relay {
namespace {

// Its series would go on with raw ids, whatever the configuration says.
constexpr std::string_view kKeyIsConfigured =
    "IDENTITY The configuration gives that policy an id key; take id-key-file out of it and "
    "restart first";

std::string AsErrorReply(const absl::Status& status) {
  if (status.ok()) return "";
  return fmt::format("{} {}", absl::IsFailedPrecondition(status) ? "IDENTITY" : "ERR",
                     Message(status));
}

void LogChanges(const StoredPolicies& before, const StoredPolicies& after) {
  const auto line_in = [](const StoredPolicies& policies, std::string_view match) {
    const calendar::Policy* policy = policies.Find(match);
    return policy != nullptr ? series::PolicyLine(*policy) : "none";
  };
  for (const std::string& match : DifferingGlobs(before, after)) {
    spdlog::info("The policy for {} was {}, and is now {}", Quoted(match), line_in(before, match),
                 line_in(after, match));
  }
}

}  // namespace

std::string_view NameOf(Step step) {
  if (step == Step::kCheck) return "CHECKPOLICY";
  return step == Step::kTake ? "TAKEPOLICY" : "APPLYPOLICY";
}

bool OwnsSlots(const cluster::Layout& layout) {
  return layout.self && layout.map().groups()[layout.self->group].slots.any();
}

Outcome OwnPolicies::Obey(const PolicyOrder& order) {
  if (std::string error = RefusalOfWrite(); !error.empty()) return {std::move(error)};
  if (order.kind == PolicyOrder::kDel && catalogue_.ConfiguresKeyFor(order.match))
    return {std::string(kKeyIsConfigured)};
  StoredPolicies changed = stored();
  if (std::optional<Outcome> outcome = order.Edit(changed)) return *std::move(outcome);
  if (worker_.services.cluster.enabled()) {
    if (std::string error = RefusalInCluster(order, changed); !error.empty())
      return {std::move(error)};
    if (!StampChange(changed, order.match, context_.now_ms)) return {std::string(kNoHigherStamp)};
  }
  if (order.kind == PolicyOrder::kApply) return order.Success(Apply(order.match));
  if (std::string error = Store(std::move(changed)); !error.empty()) return {std::move(error)};
  return order.Success(0);
}

Outcome OwnPolicies::Run(Step step, const StoredPolicies& proposed, std::string_view match) {
  if (step != Step::kCheck) {
    if (std::string error = RefusalOfWrite(); !error.empty()) return {std::move(error)};
  }
  if (std::string error = RefusalOfStamps(proposed); !error.empty()) return {std::move(error)};
  if (stored().StampOf(match) != proposed.StampOf(match) && !Yields(stored(), proposed, match)) {
    return {fmt::format("{} The policy for {} has been changed meanwhile; send the command again",
                        kOvertaken, Quoted(match))};
  }
  if (step == Step::kCheck) {
    if (proposed.Find(match) == nullptr && catalogue_.ConfiguresKeyFor(match))
      return {std::string(kKeyIsConfigured)};
    if (Check(Merged(stored(), proposed)).empty()) return {};
    return {Check(Merged(stored(), proposed, match))};
  }
  Outcome outcome = CatchUp(proposed);
  // A change to another glob may have been meant to keep some series out of this one's reach.
  if (step == Step::kApply) return outcome.error.empty() ? Outcome{.count = Apply(match)} : outcome;
  return stored().StampOf(match) < proposed.StampOf(match) ? outcome : Outcome{.count = 0};
}

Outcome OwnPolicies::CatchUp(const StoredPolicies& other) {
  if (std::string error = RefusalOfWrite(); !error.empty()) return {std::move(error)};
  if (std::string error = RefusalOfStamps(other); !error.empty()) return {std::move(error)};
  if (Store(Merged(stored(), other)).empty()) return {};
  // One change that is refused must not hold up the others.
  for (const auto& [match, revision] : other.revisions) {
    if (revision.stamp > stored().StampOf(match)) Store(Merged(stored(), other, match));
  }
  return {Store(Merged(stored(), other))};
}

Outcome OwnPolicies::Adopt(const StoredPolicies& other) {
  if (std::string error = RefusalOfWrite(); !error.empty()) return {std::move(error)};
  if (std::string error = RefusalOfStamps(other); !error.empty()) return {std::move(error)};
  const StoredPolicies before = stored();
  // Unlike Store, it lets a policy with a configured id key go: no series has been counted here.
  const absl::Status status =
      catalogue_.ChangePolicies(Adopted(before, other), context_, [this] { AfterSeries(); });
  LogChanges(before, stored());
  return {AsErrorReply(status)};
}

std::string OwnPolicies::RefusalOfWrite() {
  if (std::optional<std::string> error = dispatch::WriteRefusal(worker_)) return *std::move(error);
  if (worker_.services.keyspace.is_read_only()) return "TRYAGAIN Writes are paused";
  // Those keys have their deadlines from the policies that were compared, and cannot yet change.
  if (const auto& transfer = worker_.layout.Current().record->transfer;
      transfer && transfer->stage == cluster::Transfer::Stage::kWhole) {
    return "TRYAGAIN Slots are being handed over to this group";
  }
  worker_.needs_log = true;
  return "";
}

std::string OwnPolicies::RefusalInCluster(const PolicyOrder& order,
                                          const StoredPolicies& changed) const {
  const cluster::Layout& layout = worker_.layout.Current();
  const cluster::SlotSet slots = cluster::SlotsOfNode(layout.map(), layout.own_address);
  if (slots.none() || (!slots.all() && order.ChangesIdentity(stored(), changed)))
    return "ERR The other groups must be asked about that, so send it outside a transaction";
  return "";
}

std::string OwnPolicies::RefusalOfStamps(const StoredPolicies& changed) const {
  if (!HasStampFarAhead(changed, context_.now_ms)) return "";
  return "ERR Those policies have a stamp over a century ahead; check the nodes' clocks";
}

std::string OwnPolicies::RefusalOfRemoval(const StoredPolicies& changed) const {
  const bool drops_key = std::ranges::any_of(DifferingGlobs(stored(), changed), [&](auto& match) {
    return changed.Find(match) == nullptr && catalogue_.ConfiguresKeyFor(match);
  });
  return std::string(drops_key ? kKeyIsConfigured : "");
}

std::string OwnPolicies::Check(const StoredPolicies& changed) const {
  if (std::string error = RefusalOfRemoval(changed); !error.empty()) return error;
  return AsErrorReply(catalogue_.CheckChange(changed, context_));
}

std::string OwnPolicies::Store(StoredPolicies changed) {
  const std::shared_ptr<const StoredPolicies> before = catalogue_.CopyOfStored();
  if (changed == *before) return "";
  const bool in_cluster = worker_.services.cluster.enabled();
  if (std::string error = in_cluster ? RefusalOfRemoval(changed) : ""; !error.empty()) return error;
  const absl::Status status =
      catalogue_.ChangePolicies(std::move(changed), context_, [this] { AfterSeries(); });
  if (in_cluster) LogChanges(*before, stored());
  return AsErrorReply(status);
}

std::int64_t OwnPolicies::Apply(std::string_view match) {
  return catalogue_.ApplyPolicy(match, context_, [this] { AfterSeries(); }).value_or(0);
}

void OwnPolicies::AfterSeries() {
  if (commits_) worker_.journal.Commit();
}

}  // namespace footfall::relay
