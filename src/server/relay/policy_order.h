// UV.POLICY SET, DEL or APPLY, wherever it is carried out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "data/series/stored_policies.h"

namespace footfall::relay {

// The reply: the error if there is one, or else the count, or else OK.
struct Outcome {
  std::string error;
  std::optional<std::int64_t> count;
};

struct PolicyOrder {
  enum Kind { kSet, kDel, kApply };

  // Changes the policies as it says, and gives the outcome if that is all there is to do.
  std::optional<Outcome> Edit(series::StoredPolicies& policies) const;
  // Whether a series with data could stand in the way of that edit.
  bool ChangesIdentity(const series::StoredPolicies& before,
                       const series::StoredPolicies& after) const;
  // For one that has been carried out. `changed_keys` is what APPLY counts.
  Outcome Success(std::int64_t changed_keys) const;

  Kind kind;
  std::string match;
  std::vector<std::string> keys_and_values;
};

}  // namespace footfall::relay
