#include "server/relay/policy_merge.h"

#include <algorithm>
#include <map>
#include <utility>

namespace footfall::relay {
namespace {

using calendar::Policy;
using series::Stamp;
using Globs = std::vector<std::string_view>;
using ByGlob = std::map<std::string_view, const Policy*>;

constexpr Stamp kStampsPerMilli = 1'000'000;
constexpr std::int64_t kCenturyMs = 100LL * 365 * 24 * 3600 * 1000;

ByGlob IndexByGlob(const StoredPolicies& policies) {
  ByGlob index;
  for (const Policy& policy : policies.in_force) index.emplace(policy.match, &policy);
  return index;
}

template <typename Wanted>
Globs GlobsOf(const StoredPolicies& policies, Wanted wanted) {
  Globs globs;
  for (const Policy& policy : policies.in_force) {
    if (wanted(policy.match)) globs.emplace_back(policy.match);
  }
  return globs;
}

void MergeOrder(StoredPolicies& own, const StoredPolicies& other) {
  if (other.order_stamp == 0 || other.order_stamp < own.order_stamp) return;
  const auto any = [](std::string_view) { return true; };
  const auto is_unstamped = [&](std::string_view match) { return own.StampOf(match) == 0; };
  const Globs order = GlobsOf(other, any);
  // Changes may have come to the two in different orders, so equal stamps need a rule too.
  if (other.order_stamp == own.order_stamp && GlobsOf(own, any) <= order) return;
  // Nobody has asked for those to change places.
  if (GlobsOf(own, is_unstamped) != GlobsOf(other, is_unstamped)) return;

  const ByGlob index = IndexByGlob(own);
  if (index.size() != order.size()) return;
  std::vector<Policy> ordered;
  for (const std::string_view match : order) {
    const auto found = index.find(match);
    if (found == index.end()) return;
    ordered.push_back(*found->second);
  }
  own.in_force = std::move(ordered);
  own.order_stamp = other.order_stamp;
}

Stamp HighestStamp(const StoredPolicies& policies) {
  Stamp highest = policies.order_stamp;
  for (const auto& [match, revision] : policies.revisions) {
    highest = std::max(highest, revision.stamp);
    if (!revision.replaced.empty()) highest = std::max(highest, revision.replaced.back());
  }
  return highest;
}

// What `own` remembers stays, so that a third group that is still there can follow.
void TakeRevision(series::Revision& own, const series::Revision& later) {
  own.NoteReplaced(std::exchange(own.stamp, later.stamp));
  for (const Stamp earlier : later.replaced) own.NoteReplaced(earlier);
  for (const std::string& digest : later.edits) own.NoteEdit(digest);
}

// A removal is remembered, or a merge would bring the policy back.
void ForgetOldestRemovals(StoredPolicies& policies) {
  if (policies.revisions.size() <= series::kMaxPolicies) return;
  const ByGlob in_force = IndexByGlob(policies);
  std::vector<std::pair<Stamp, std::string>> removals;
  for (const auto& [match, revision] : policies.revisions) {
    if (!in_force.contains(match)) removals.emplace_back(revision.stamp, match);
  }
  std::ranges::sort(removals, std::greater());
  for (std::size_t i = series::kMaxPolicies; i < removals.size(); ++i)
    policies.revisions.erase(removals[i].second);
}

}  // namespace

StoredPolicies ForOthers(StoredPolicies own) {
  for (const Policy& policy : std::exchange(own.configured, {})) {
    series::Revision& revision = own.revisions[policy.match];
    if (revision.edits.empty()) revision.NoteEdit(series::DigestOfEdit(policy));
  }
  return own;
}

bool StampChange(StoredPolicies& policies, std::string_view match, std::int64_t now_ms,
                 std::uint64_t salt) {
  const std::int64_t time_ms = std::max(now_ms, HighestStamp(policies) / kStampsPerMilli + 1);
  if (time_ms >= series::kHighestStamp / kStampsPerMilli) return false;
  policies.order_stamp =
      time_ms * kStampsPerMilli + static_cast<Stamp>(salt % (kStampsPerMilli / 2));
  series::Revision& revision = policies.revisions[std::string(match)];
  revision.NoteReplaced(std::exchange(revision.stamp, policies.order_stamp));
  ForgetOldestRemovals(policies);
  return true;
}

void Overrule(StoredPolicies& policies, const StoredPolicies& rival, std::string_view match) {
  const auto theirs = rival.revisions.find(match);
  if (theirs == rival.revisions.end()) return;
  series::Revision& revision = policies.revisions[std::string(match)];
  revision.NoteReplaced(theirs->second.stamp);
  for (const Stamp earlier : theirs->second.replaced) revision.NoteReplaced(earlier);
}

bool Yields(const StoredPolicies& own, const StoredPolicies& other, std::string_view match) {
  const Stamp stamp = own.StampOf(match);
  if (other.StampOf(match) <= stamp) return false;
  const series::Revision& later = other.revisions.find(match)->second;
  if (later.Replaces(stamp)) return true;
  // Nothing is lost if both have come to the same.
  const Policy* policy = own.Find(match);
  const Policy* theirs = other.Find(match);
  return policy != nullptr && theirs != nullptr ? *policy == *theirs : policy == theirs;
}

bool HasStampFarAhead(const StoredPolicies& policies, std::int64_t now_ms) {
  return HighestStamp(policies) / kStampsPerMilli > now_ms + kCenturyMs;
}

StoredPolicies Merged(StoredPolicies own, const StoredPolicies& other,
                      std::optional<std::string_view> only) {
  std::vector<std::pair<Stamp, std::string_view>> later;
  for (const auto& [match, theirs] : other.revisions) {
    if ((only && match != *only) || (theirs.stamp == 0 && own.StampOf(match) == 0)) continue;
    const bool yields = Yields(own, other, match);
    series::Revision& revision = own.revisions[match];
    if (revision.edits.empty()) revision.edits = theirs.edits;
    if (!yields) continue;
    TakeRevision(revision, theirs);
    later.emplace_back(theirs.stamp, match);
  }
  std::ranges::sort(later);  // New ones find their places as they did when they were made.
  for (const auto& [stamp, match] : later) {
    if (const Policy* policy = other.Find(match)) {
      own.Put(*policy);
    } else {
      own.Remove(match);
    }
  }
  if (!only) MergeOrder(own, other);
  ForgetOldestRemovals(own);
  return own;
}

StoredPolicies Adopted(const StoredPolicies& own, StoredPolicies other) {
  other.configured = own.configured;  // Or its next start would take them for edits.
  return other;
}

std::vector<std::string> DifferingGlobs(const StoredPolicies& one, const StoredPolicies& other) {
  std::vector<std::string> globs;
  ByGlob others = IndexByGlob(other);
  for (const Policy& policy : one.in_force) {
    const auto found = others.extract(policy.match);
    if (!found || *found.mapped() != policy) globs.push_back(policy.match);
  }
  for (const auto& [match, policy] : others) globs.emplace_back(match);
  return globs;
}

}  // namespace footfall::relay
