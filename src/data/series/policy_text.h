// A policy as text: keys and their values, or one line of a glob and those.
//
//   uv* time-zone Asia/Shanghai keep-days 35 all-time yes
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/status.h"
#include "data/calendar/policy.h"

namespace footfall::series {

// Whether a policy has a key of that name, beside `match`.
bool IsPolicyKey(std::string_view key);
inline constexpr std::string_view kPolicyKeys =
    "time-zone, day-format, keep-days, keep-weeks, keep-months, all-time, count-views, keep-hours, "
    "keep-minutes, max-values, max-rows, precision, identity or id-key-file";

// These accept untrusted text.

bool IsIdentityLabel(std::string_view text);

// A switch is "yes" or "no", or else TOML's "true" or "false". "none" gives a key its default.
absl::Status SetPolicyKey(calendar::Policy& policy, std::string_view key, std::string_view value);
// Takes keys in any letter case, each followed by its value.
absl::Status SetPolicyKeys(calendar::Policy& policy, std::span<const std::string> words);
// Fails if the policy is incomplete, or its glob is plainly a mistake.
absl::Status CheckPolicy(const calendar::Policy& policy);

// The line of a stored policy may end with id-key-fingerprint and its value, which nobody can set.
absl::StatusOr<calendar::Policy> ParsePolicyLine(std::string_view line);
std::string PolicyLine(const calendar::Policy& policy);

// The same on two nodes only if they have the same policies, in the same order.
std::string DigestOf(std::span<const calendar::Policy> policies);

}  // namespace footfall::series
