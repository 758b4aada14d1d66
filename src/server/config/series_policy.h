// Policies in the configuration: a [[series]] table's keys, or one line of a glob and those keys.
//
//   series uv* time-zone Asia/Shanghai keep-days 35 all-time yes
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "data/calendar/policy.h"
#include "server/config/field.h"
#include "sketch/fine/id_key.h"

namespace footfall::config {

// Also takes `match`.
absl::Status SetPolicyKey(calendar::Policy& policy, std::string_view key, std::string_view value);

// Fails if the policy is incomplete, or could never apply.
absl::Status AddPolicy(calendar::Policy policy, std::vector<calendar::Policy>& policies);

// Call it once the paths are final.
absl::Status ReadIdKeys(std::vector<calendar::Policy>& policies);
absl::StatusOr<fine::IdKey> ReadIdKey(const std::filesystem::path& path);

Field PolicyLines(std::vector<calendar::Policy> Settings::*member);

}  // namespace footfall::config
