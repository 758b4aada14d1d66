#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "data/calendar/policy.h"

namespace footfall::series {

// The policies in order. The first whose glob matches a series applies to it. Immutable.
class PolicyList {
 public:
  explicit PolicyList(std::vector<calendar::Policy> policies = {});

  const std::vector<calendar::Policy>& all() const { return policies_; }

  // Whether that is so of every policy.
  bool hashes_as_redis() const { return hashes_as_redis_; }

  // all().size() if none matches. It takes no longer with a thousand policies than with ten.
  std::size_t IndexFor(std::string_view series) const;
  // Past the end, the default policy, whose `match` is empty.
  const calendar::Policy& At(std::size_t index) const {
    return index < policies_.size() ? policies_[index] : default_;
  }
  const calendar::Policy& For(std::string_view series) const { return At(IndexFor(series)); }

 private:
  // Four bytes in a row.
  using Gram = std::uint32_t;

  bool Matches(std::size_t index, std::string_view series) const;

  std::vector<calendar::Policy> policies_;
  // For each, what comes before the star if its glob is a plain text and one star, as most are.
  std::vector<std::optional<std::string>> plain_starts_;
  calendar::Policy default_;
  bool hashes_as_redis_ = std::ranges::all_of(policies_, &calendar::Policy::hashes_as_redis);
  // Most policies are listed under a gram that every name they match must contain: the one that the
  // fewest others have. The rest are tried on every name. Each list is in order.
  absl::flat_hash_map<Gram, std::vector<std::size_t>> by_gram_;
  std::vector<std::size_t> tried_on_all_;
};

}  // namespace footfall::series
