// What each Sentinel publishes every two seconds, on every server that it watches:
//
//   own host,own port,own run id,current epoch,group,primary's host,primary's port,config epoch
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "server/config/address.h"

namespace footfall::failover {

inline constexpr std::string_view kHelloChannel = "__sentinel__:hello";

struct Hello {
  // Accepts untrusted text.
  static std::optional<Hello> Parse(std::string_view message);

  std::string sentinel;        // Its address.
  std::int64_t current_epoch;  // Rises as an election begins, for any group.
  config::Address primary;
  std::int64_t config_epoch;  // That of the election which made it the primary, or 0.
};

}  // namespace footfall::failover
