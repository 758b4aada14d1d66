#include "data/series/policy_list.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/glob.h"

namespace footfall::series {
namespace {

constexpr std::size_t kGramBytes = 4;
// So few are quicker to try one by one.
constexpr std::size_t kFewPolicies = 8;

std::uint32_t GramAt(std::string_view text, std::size_t at) {
  std::uint32_t gram = 0;
  std::memcpy(&gram, text.data() + at, kGramBytes);
  return gram;
}

// Those of its plain stretches, as far as its first set or escape.
std::vector<std::uint32_t> GramsOfGlob(std::string_view glob) {
  glob = glob.substr(0, glob.find_first_of("[\\"));
  std::vector<std::uint32_t> grams;
  for (std::size_t at = 0; at + kGramBytes <= glob.size(); ++at) {
    if (glob.substr(at, kGramBytes).find_first_of("*?") == glob.npos)
      grams.push_back(GramAt(glob, at));
  }
  return grams;
}

}  // namespace

PolicyList::PolicyList(std::vector<calendar::Policy> policies) : policies_(std::move(policies)) {
  absl::flat_hash_map<Gram, int> uses;
  for (const calendar::Policy& policy : policies_) {
    for (const Gram gram : GramsOfGlob(policy.match)) ++uses[gram];
    const std::string start = policy.match.substr(0, policy.match.find_first_of("*?[\\"));
    plain_starts_.push_back(policy.match == start + '*' ? std::optional(start) : std::nullopt);
  }
  for (std::size_t index = 0; index < policies_.size(); ++index) {
    const std::vector<Gram> grams = GramsOfGlob(policies_[index].match);
    if (grams.empty() || policies_.size() <= kFewPolicies) {
      tried_on_all_.push_back(index);
    } else {
      by_gram_[std::ranges::min(grams, {}, [&](Gram gram) { return uses[gram]; })].push_back(index);
    }
  }
}

bool PolicyList::Matches(std::size_t index, std::string_view series) const {
  const std::optional<std::string>& start = plain_starts_[index];
  return start ? series.starts_with(*start) : GlobMatches(policies_[index].match, series);
}

std::size_t PolicyList::IndexFor(std::string_view series) const {
  std::size_t first = policies_.size();
  const auto try_each = [&](const std::vector<std::size_t>& indexes) {
    for (auto index = indexes.begin(); index != indexes.end() && *index < first; ++index) {
      if (Matches(*index, series)) first = *index;
    }
  };
  for (std::size_t at = 0; !by_gram_.empty() && at + kGramBytes <= series.size(); ++at) {
    if (const auto listed = by_gram_.find(GramAt(series, at)); listed != by_gram_.end())
      try_each(listed->second);
  }
  try_each(tried_on_all_);
  return first;
}

}  // namespace footfall::series
