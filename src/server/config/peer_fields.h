// The settings that name other servers.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "server/config/field.h"

namespace footfall::config {

// "HOST PORT", or "no one".
Field Primary(std::optional<Address> Settings::*member);
// A name or an address, or nothing.
Field Host(std::string Settings::*member);
Field ServerList(std::vector<Address> Settings::*member);
// "NAME SLOTS NODE...", such as "a 0-99,200 10.0.0.1:7001 10.0.0.2:7001".
Field GroupLines(std::vector<ClusterGroup> Settings::*member);

// Such as "0-99,200". It accepts untrusted text.
std::optional<std::vector<SlotRange>> ParseSlots(std::string_view text);

// Each group is checked by itself here, and all of them together as a cluster::SlotMap.
absl::Status AddGroup(std::string_view name, std::string_view slots,
                      std::span<const std::string> nodes, std::vector<ClusterGroup>& groups);

}  // namespace footfall::config
