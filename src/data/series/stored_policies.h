// The policies as part of the data. The value of their reserved key has a line for each:
//
//   policy "uv*" time-zone UTC day-format %Y%m%d keep-days 90
//   configured "uv*" time-zone UTC day-format %Y%m%d keep-days 35
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "data/calendar/policy.h"

namespace footfall::series {

inline constexpr std::size_t kMaxPolicies = 10'000;

struct StoredPolicies {
  static absl::StatusOr<StoredPolicies> Decode(std::string_view text);
  // Empty if there is nothing to store.
  std::string Encode() const;

  // UV.POLICY SET and DEL. These accept untrusted words, and change nothing if they fail.
  absl::Status Set(std::string_view match, std::span<const std::string> keys_and_values);
  bool Remove(std::string_view match);

  // Takes each policy that differs from what the configuration said the last time, so that the
  // later of an edit and a command wins. One that the configuration no longer has stays, and
  // so does an identity or an id key that it leaves out.
  void Configure(const std::vector<calendar::Policy>& configuration);

  std::vector<calendar::Policy> in_force;
  std::vector<calendar::Policy> configured;  // What the configuration last said for each glob.
};

}  // namespace footfall::series
