#include "data/series/catalogue.h"

#include <algorithm>
#include <string>
#include <utility>

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "data/keyspace/clock_guard.h"
#include "data/series/first_release.h"
#include "data/series/retention.h"

namespace footfall::series {
namespace {

using keyspace::Context;
using keyspace::KeyHandle;

bool GiveSameDeadlines(const Policy& a, const Policy& b) {
  return a.zone == b.zone && a.keep_days == b.keep_days && a.keep_weeks == b.keep_weeks &&
         a.keep_months == b.keep_months;
}

void WarnOfUnconfigured(const StoredPolicies& stored, const std::vector<Policy>& configuration) {
  const auto has = [](const std::vector<Policy>& policies, const Policy& wanted) {
    return std::ranges::count(policies, wanted.match, &Policy::match) > 0;
  };
  for (const Policy& policy : stored.configured) {
    if (has(configuration, policy) || !has(stored.in_force, policy)) continue;
    spdlog::info("The policy for {} is stored with the data, and applies until UV.POLICY DEL",
                 Quoted(policy.match));
  }
}

void WarnOfLackingKeys(const PolicyList& policies, const Keyring& keyring) {
  for (const Policy& policy : policies.all()) {
    if (keyring.Serves(policy)) continue;
    spdlog::error("The series that match {} can only be read: {}", Quoted(policy.match),
                  DescribeLackOfKey(policy));
  }
}

}  // namespace

Catalogue::Catalogue(keyspace::Keyspace& keyspace, std::vector<Policy> configured,
                     bool starts_in_cluster)
    : keyspace_(keyspace),
      configured_(std::move(configured)),
      starts_in_cluster_(starts_in_cluster) {
  keyspace_.set_hooks(&lifecycle_);
  Publish(configured_);
}

absl::Status Catalogue::Open(bool is_from_first_release, const Context& context) {
  const auto commit = [&] { context.journal->Commit(); };
  // A policy with keep-days has left deadlines. Without one, 0.1 assumed nothing about lost days.
  bool has_deadlines = false;
  keyspace_.ForEachPartition([&](const keyspace::Partition& partition) {
    has_deadlines |= partition.usage().keys_with_deadline > 0;
  });
  keyspace_.set_lacks_ledgers(is_from_first_release && (has_deadlines || !configured_.empty()));
  FOOTFALL_RETURN_IF_ERROR(ReloadPolicies());
  if (!keyspace_.is_read_only() && !stored_.in_force.empty())
    keyspace::DoubtTimeIfFarPastData(keyspace_, context.now_ms);
  ConvertFirstRelease(*policies_.Get(), context, commit);
  if (!keyspace_.is_read_only()) {
    StoredPolicies changed = stored_;
    changed.Configure(configured_, starts_in_cluster_);
    WarnOfUnconfigured(changed, configured_);
    FOOTFALL_RETURN_IF_ERROR(Annotate(ChangePolicies(std::move(changed), context, commit),
                                      "cannot apply the configuration's series"));
    WarnOfLackingKeys(*policies_.Get(), keyring_);
  }
  commit();
  return absl::OkStatus();
}

absl::Status Catalogue::ReloadPolicies() {
  const KeyHandle key = OpenPoliciesKey(0, {});
  std::string scratch;
  absl::StatusOr<StoredPolicies> stored =
      StoredPolicies::Decode(key.exists() ? key.value().View(scratch) : "");
  if (!stored.ok())
    return Annotate(stored.status(),
                    "cannot read the series policies that are stored with the data");
  stored_ = *std::move(stored);
  // 0.1's files stay the base of the AOF until a rewrite, but policies are stored after ledgers
  // are.
  if (key.exists()) keyspace_.set_lacks_ledgers(false);
  Publish(key.exists() ? stored_.in_force : configured_);
  return absl::OkStatus();
}

void Catalogue::Promote(const Context& context) {
  if (!OpenPoliciesKey(0, context).exists()) {
    stored_.Configure(configured_);
    // A promotion cannot be refused, and Redis has counted raw ids. Those policies are stored as
    // their data are, and take no visitors until the configuration is put right.
    const PolicyList configured(stored_.in_force);
    for (const std::string& name : FindChangedIdentities(PolicyList(), configured, context)) {
      const std::size_t index = configured.IndexFor(name);
      stored_.in_force[index].identity.key_fingerprint.clear();
      stored_.configured[index].identity.key_fingerprint.clear();  // So the next start tries again.
    }
    Publish(stored_.in_force);
  }
  StorePolicies(context);
  WarnOfLackingKeys(*policies_.Get(), keyring_);
}

void Catalogue::RestorePolicies(int other_database, const Context& context) {
  if (stored_ == StoredPolicies()) return;
  if (KeyHandle moved = OpenPoliciesKey(other_database, context);
      other_database != 0 && moved.exists()) {
    moved.Remove();
    context.journal->Add(other_database, {{"DEL", keyspace::kPoliciesKey}});
  }
  StorePolicies(context);
}

absl::Status Catalogue::CheckChange(const StoredPolicies& changed, const Context& context) {
  const PolicyList after(changed.in_force);
  // Those in use may be the configuration's, under which nothing has been counted yet.
  const PolicyList stored(stored_.in_force);
  if (const auto names = FindChangedIdentities(stored, after, context); !names.empty()) {
    const std::string& name = names.front();
    return absl::FailedPreconditionError(fmt::format(
        "The series {} has been counted with {}, and cannot change to {}, or one person would be "
        "two visitors; start a new series under another name",
        Quoted(name), stored.For(name).identity.Describe(), after.For(name).identity.Describe()));
  }
  return absl::OkStatus();
}

absl::Status Catalogue::ChangePolicies(StoredPolicies changed, const Context& context,
                                       absl::FunctionRef<void()> after_each) {
  FOOTFALL_RETURN_IF_ERROR(CheckChange(changed, context));
  const std::shared_ptr<const PolicyList> before = policies_.Get();
  const auto after = std::make_shared<const PolicyList>(changed.in_force);
  const auto may_be_kept_longer = [&](std::string_view name) {
    const Policy& earlier = before->For(name);
    return earlier.keep_days && !GiveSameDeadlines(earlier, after->For(name));
  };
  ConvertFirstRelease(*after, context, after_each);
  if (!before->all().empty() && before->all() != after->all()) {
    ForEachSeries(keyspace_, context, *after, may_be_kept_longer, [&](const Series& series) {
      ExtendDeadlines(series, before->For(series.name()));
      after_each();
    });
  }
  // They are stored last, so that a change that a crash cuts short can be made again.
  stored_ = std::move(changed);
  StorePolicies(context);
  Publish(stored_.in_force);
  return absl::OkStatus();
}

std::vector<std::string> Catalogue::FindChangedIdentities(const PolicyList& before,
                                                          const PolicyList& after,
                                                          const Context& context) {
  const auto has_identities = [](const PolicyList& policies) {
    return !std::ranges::all_of(policies.all(), &calendar::Identity::empty, &Policy::identity);
  };
  std::vector<std::string> names;
  if (!has_identities(before) && !has_identities(after)) return names;
  ForEachSeries(
      keyspace_, context, after,
      [&](std::string_view name) {
        return !before.For(name).identity.CanBecome(after.For(name).identity);
      },
      [&](const Series& series) { names.emplace_back(series.name()); });
  return names;
}

std::optional<std::int64_t> Catalogue::ApplyPolicy(std::string_view match, const Context& context,
                                                   absl::FunctionRef<void()> after_each) {
  const std::shared_ptr<const PolicyList> policies = policies_.Get();
  if (std::ranges::count(policies->all(), match, &Policy::match) == 0) return std::nullopt;
  std::int64_t count = 0;
  ForEachSeries(
      keyspace_, context, *policies,
      [&](std::string_view name) { return policies->For(name).match == match; },
      [&](const Series& series) {
        count += ApplyDeadlines(series);
        after_each();
      });
  return count;
}

void Catalogue::ConvertFirstRelease(const PolicyList& policies, const Context& context,
                                    absl::FunctionRef<void()> after_each) {
  if (!keyspace_.lacks_ledgers() || policies.all().empty()) return;
  ForEachSeries(
      keyspace_, context, policies, [](std::string_view) { return true; },
      [&](const Series& series) {
        RecordDaysOfFirstRelease(series);
        after_each();
      });
  keyspace_.set_lacks_ledgers(false);
}

KeyHandle Catalogue::OpenPoliciesKey(int database, const Context& context) {
  return keyspace::Database(keyspace_, database, context.AsStored())
      .Open(keyspace_.MakeKey(keyspace::kPoliciesKey));
}

void Catalogue::StorePolicies(const Context& context) {
  const std::string text = stored_.Encode();
  KeyHandle key = OpenPoliciesKey(0, context);
  std::string scratch;
  if (text == (key.exists() ? key.value().View(scratch) : "")) return;
  if (text.empty()) {
    key.Remove();
    return context.journal->Add(0, {{"DEL", keyspace::kPoliciesKey}});
  }
  key.Set(keyspace::Value::FromBytes(text), keyspace::kNoDeadline);
  context.journal->Add(0, {{"SET", keyspace::kPoliciesKey, text}});
}

bool Catalogue::ConfiguresKeyFor(std::string_view match) const {
  const auto found = std::ranges::find(configured_, match, &Policy::match);
  return found != configured_.end() && !found->identity.key_fingerprint.empty();
}

std::shared_ptr<const StoredPolicies> Catalogue::CopyOfStored() const {
  const std::lock_guard lock(copy_mutex_);
  return copy_of_stored_;
}

void Catalogue::Publish(std::vector<Policy> policies) {
  keyspace_.set_rolls_up(std::ranges::any_of(policies, &Policy::rolls_up));
  for (Policy& policy : policies) {
    policy.ignores_configured_key =
        policy.identity.key_fingerprint.empty() && ConfiguresKeyFor(policy.match);
  }
  policies_.Replace(std::make_shared<PolicyList>(std::move(policies)));
  auto copy = std::make_shared<const StoredPolicies>(stored_);
  const std::lock_guard lock(copy_mutex_);
  copy_of_stored_.swap(copy);
}

}  // namespace footfall::series
