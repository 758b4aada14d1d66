#pragma once

#include <string>

#include <fmt/format.h>

namespace footfall::calendar {

// Says by what rule a series' ids were made and hashed. Under two rules, one person is two
// visitors. Either part may be empty.
struct Identity {
  bool empty() const { return label.empty() && key_fingerprint.empty(); }

  // Whether visitors who were counted under this one may from now on pass for those of `later`.
  bool CanBecome(const Identity& later) const {
    return key_fingerprint == later.key_fingerprint && (label.empty() || label == later.label);
  }
  // Whether they may be counted together.
  bool CanJoin(const Identity& other) const { return CanBecome(other) || other.CanBecome(*this); }

  // As in "identity cookie-v2 and no id key".
  std::string Describe() const {
    return fmt::format("{}{} and {}{}", label.empty() ? "no identity" : "identity ", label,
                       key_fingerprint.empty() ? "no id key" : "id key ", key_fingerprint);
  }

  bool operator==(const Identity&) const = default;

  std::string label;
  std::string key_fingerprint;
};

}  // namespace footfall::calendar
