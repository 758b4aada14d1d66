#include "data/series/stored_policies.h"

#include <algorithm>
#include <utility>

#include <fmt/ranges.h>

#include "base/glob.h"
#include "base/numbers.h"
#include "base/sha1.h"
#include "base/text.h"
#include "base/words.h"
#include "data/keyspace/directory.h"
#include "data/series/policy_text.h"

namespace footfall::series {
namespace {

using calendar::Policy;
using PolicyVector = std::vector<Policy>;

constexpr std::string_view kInForceLabel = "policy ";
constexpr std::string_view kConfiguredLabel = "configured ";
constexpr std::string_view kChangedLabel = "changed ";
constexpr std::string_view kOrderedLabel = "ordered ";

template <typename Policies>
auto FindByGlob(Policies& policies, std::string_view match) {
  return std::ranges::find(policies, match, &Policy::match);
}

// A narrower glob must go before a wider one, or it would never apply.
template <typename Policies>
auto FindWider(Policies& policies, std::string_view match) {
  return std::ranges::find_if(policies,
                              [&](const Policy& each) { return GlobMatches(each.match, match); });
}

// The globs of `policies` that `others` has too, in order.
std::vector<std::string> GlobsShared(const PolicyVector& policies, const PolicyVector& others) {
  std::vector<std::string> globs;
  for (const Policy& policy : policies) {
    if (FindByGlob(others, policy.match) != others.end()) globs.push_back(policy.match);
  }
  return globs;
}

// Those of `policies` that `model` has take its order, in the places that they have between them.
void Reorder(PolicyVector& policies, const PolicyVector& model) {
  const PolicyVector before = policies;
  const std::vector<std::string> globs = GlobsShared(model, before);
  auto next = globs.begin();
  for (Policy& policy : policies) {
    if (FindByGlob(model, policy.match) != model.end()) policy = *FindByGlob(before, *next++);
  }
}

template <typename List>
void KeepLatest(List& list) {
  if (list.size() > Revision::kMostRemembered) list.erase(list.begin());
}

// Whether a group has made that edit since the one that this group made last, if it made any. To
// go back to an earlier policy is a new edit, but to lag behind the others' files is not.
bool IsEditTaken(const Revision& revision, const Policy& policy, const Policy* said) {
  const auto made = std::ranges::find(revision.edits, DigestOfEdit(policy));
  return made != revision.edits.end() &&
         (said == nullptr ||
          std::find(made, revision.edits.end(), DigestOfEdit(*said)) == revision.edits.end());
}

// Different edits get different stamps, or a change that follows one would replace the other too.
void StampEdit(Revision& revision, const Policy& policy) {
  constexpr Stamp kSteps = 400'000;
  std::string digest = DigestOfEdit(policy);
  Stamp step = 0;
  for (const char digit : digest) step = (step * 31 + digit) % kSteps;
  revision.NoteReplaced(revision.stamp);
  revision.stamp = std::min(revision.stamp + 1 + step, kHighestStamp);
  revision.NoteEdit(std::move(digest));
}

// False if it is not a line of stamps.
bool DecodeStamps(std::string_view line, StoredPolicies& stored) {
  const bool is_order = line.starts_with(kOrderedLabel);
  if (!is_order && !line.starts_with(kChangedLabel)) return false;
  const auto words = SplitWords(line);
  if (!words || (is_order ? words->size() != 2 : words->size() < 4)) return false;
  const Stamp stamp = ParseInteger((*words)[is_order ? 1 : 2]).value_or(-1);
  if (stamp < 0 || stamp > kHighestStamp) return false;
  if (is_order) {
    stored.order_stamp = stamp;
    return true;
  }
  Revision revision{.stamp = stamp};
  for (std::string_view edits = (*words)[3]; !edits.empty();) {
    const std::string_view digest = edits.substr(0, edits.find(','));
    edits.remove_prefix(std::min(digest.size() + 1, edits.size()));
    revision.NoteEdit(std::string(digest));
  }
  for (const std::string& word : std::span(*words).subspan(4)) {
    const Stamp earlier = ParseInteger(word).value_or(-1);
    if (earlier < 0 || earlier > stamp) return false;
    revision.NoteReplaced(earlier);
  }
  return stored.revisions.emplace((*words)[1], std::move(revision)).second;
}

}  // namespace

void Revision::NoteReplaced(Stamp earlier) {
  if (earlier == 0 || std::ranges::binary_search(replaced, earlier)) return;
  replaced.insert(std::ranges::lower_bound(replaced, earlier), earlier);
  KeepLatest(replaced);
}

void Revision::NoteEdit(std::string digest) {
  std::erase(edits, digest);
  edits.push_back(std::move(digest));
  KeepLatest(edits);
}

bool Revision::Replaces(Stamp earlier) const {
  if (earlier >= stamp) return false;
  return earlier == 0 || std::ranges::binary_search(replaced, earlier) ||
         (replaced.size() == kMostRemembered && earlier < replaced.front());
}

std::string DigestOfEdit(const Policy& policy) { return Sha1Hex(PolicyLine(policy)).substr(0, 16); }

absl::StatusOr<StoredPolicies> StoredPolicies::Decode(std::string_view text) {
  StoredPolicies stored;
  while (!text.empty()) {
    const std::string_view line = TakeLine(text);
    if (DecodeStamps(line, stored)) continue;
    const bool is_in_force = line.starts_with(kInForceLabel);
    if (!is_in_force && !line.starts_with(kConfiguredLabel))
      return Error("{} is not a policy", Quoted(line));
    absl::StatusOr<Policy> policy = ParsePolicyLine(line.substr(line.find(' ')));
    if (!policy.ok()) return policy.status();
    PolicyVector& list = is_in_force ? stored.in_force : stored.configured;
    if (FindByGlob(list, policy->match) != list.end())
      return Error("{} is there twice", Quoted(policy->match));
    list.push_back(*std::move(policy));
  }
  return stored;
}

std::string StoredPolicies::Encode() const {
  std::string text;
  for (const Policy& policy : in_force)
    text += fmt::format("{}{}\n", kInForceLabel, PolicyLine(policy));
  for (const Policy& policy : configured)
    text += fmt::format("{}{}\n", kConfiguredLabel, PolicyLine(policy));
  for (const auto& [match, revision] : revisions) {
    text += fmt::format("{}{} {} {}", kChangedLabel, QuoteWord(match), revision.stamp,
                        QuoteWord(fmt::format("{}", fmt::join(revision.edits, ","))));
    for (const Stamp earlier : revision.replaced) text += fmt::format(" {}", earlier);
    text += '\n';
  }
  if (order_stamp != 0) text += fmt::format("{}{}\n", kOrderedLabel, order_stamp);
  return text;
}

absl::Status StoredPolicies::Set(std::string_view match,
                                 std::span<const std::string> keys_and_values) {
  if (match.size() > keyspace::kMaxSeriesNameBytes || GlobIsTooComplex(match)) {
    return Error("glob {} is too long or too complex; expected one such as uv:*", Quoted(match));
  }
  if (in_force.size() >= kMaxPolicies && Find(match) == nullptr)
    return Error("there can be no more than {} policies", kMaxPolicies);

  const Policy* nearest = FindNearest(match);
  Policy policy = nearest != nullptr ? *nearest : Policy();
  policy.match = match;
  FOOTFALL_RETURN_IF_ERROR(SetPolicyKeys(policy, keys_and_values));
  for (std::size_t i = 0; i < keys_and_values.size(); i += 2) {
    if (EqualsIgnoringCase(keys_and_values[i], "id-key-file"))
      return Error("id-key-file is set only in the configuration, since it names a server's file");
  }
  FOOTFALL_RETURN_IF_ERROR(CheckPolicy(policy));
  Put(std::move(policy));
  return absl::OkStatus();
}

bool StoredPolicies::Remove(std::string_view match) {
  return std::erase_if(in_force, [&](const Policy& each) { return each.match == match; }) > 0;
}

const Policy* StoredPolicies::Find(std::string_view match) const {
  const auto found = FindByGlob(in_force, match);
  return found != in_force.end() ? &*found : nullptr;
}

const Policy* StoredPolicies::FindNearest(std::string_view match) const {
  if (const Policy* own = Find(match)) return own;
  const auto wider = FindWider(in_force, match);
  return wider != in_force.end() ? &*wider : nullptr;
}

void StoredPolicies::Put(Policy policy) {
  if (const auto place = FindByGlob(in_force, policy.match); place != in_force.end()) {
    *place = std::move(policy);
  } else {
    const auto wider = FindWider(in_force, policy.match);
    in_force.insert(wider, std::move(policy));
  }
}

Stamp StoredPolicies::StampOf(std::string_view match) const {
  const auto found = revisions.find(match);
  return found != revisions.end() ? found->second.stamp : 0;
}

void StoredPolicies::Configure(const PolicyVector& configuration, bool in_cluster) {
  if (!in_cluster) {
    revisions.clear();
    order_stamp = 0;
  }
  // A group's first policies are no edit. It may have lost its disk, or have had those of release
  // 0.1, and must not overrule the others.
  const bool stamps = in_cluster && *this != StoredPolicies();
  const bool order_differs =
      GlobsShared(configuration, configured) != GlobsShared(configured, configuration);
  bool has_added = false;
  for (const Policy& policy : configuration) {
    const auto said = FindByGlob(configured, policy.match);
    if (said != configured.end() && *said == policy) continue;
    const bool is_taken = stamps && IsEditTaken(revisions[policy.match], policy,
                                                said != configured.end() ? &*said : nullptr);
    (said != configured.end() ? *said : configured.emplace_back()) = policy;
    if (is_taken) continue;
    if (stamps) StampEdit(revisions[policy.match], policy);
    if (const auto place = FindByGlob(in_force, policy.match); place != in_force.end()) {
      // To leave out the key must not mean to count raw ids.
      const calendar::Identity earlier = std::exchange(*place, policy).identity;
      if (policy.identity.label.empty()) place->identity.label = earlier.label;
      if (policy.identity.key_fingerprint.empty())
        place->identity.key_fingerprint = earlier.key_fingerprint;
    } else {
      in_force.insert(FindWider(in_force, policy.match), policy);
      has_added = true;
    }
  }
  if (order_differs || has_added) {
    Reorder(in_force, configuration);
    if (stamps) order_stamp = StampAfter(order_stamp);
  }
  Reorder(configured, configuration);
}

}  // namespace footfall::series
