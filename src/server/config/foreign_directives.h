// The directives of Redis and Valkey that are not settings of Footfall.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace footfall::config {

// Those whose value is a secret.
inline constexpr std::string_view kSecretDirectives[] = {"rename-command"};

struct ForeignDirective {
  std::string_view name;                     // A glob for a family of harmless ones.
  std::optional<std::string_view> harmless;  // The one value that may be ignored all the same.
  std::string_view advice;                   // Empty if every value may be ignored.

  // Fails if ignoring the value would put data or safety at risk. The error does not show it.
  absl::Status CheckIgnorable(std::string_view value) const;
};

// Ignores case, and knows older names. Empty if Redis has no such directive either.
std::optional<ForeignDirective> FindForeignDirective(std::string_view name);

// For suggestions.
std::vector<std::string_view> ForeignDirectiveNames();

}  // namespace footfall::config
