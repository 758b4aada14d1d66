// The one table of settings. It serves both kinds of file, the flags, --help, CONFIG and the
// reference.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/status.h"
#include "server/config/field.h"
#include "server/config/settings.h"

namespace footfall::config {

// Whether CONFIG SET may change a setting.
enum class Change {
  kNever,      // It is read only at the start.
  kProtected,  // It is a path, so only with enable-protected-configs.
  kAlways,
};

struct Setting {
  std::string_view name;  // Redis's, where Redis has the setting.
  Field field;
  Change change;
  std::string_view summary;
  std::string_view alias;  // An older name, if there is one.

  // Sets the member from its text in Redis's form. A failure changes nothing.
  absl::Status Parse(std::string_view text, Settings& settings) const;

  // The member in Redis's form, which Parse reads back unless it is several lines.
  std::string Print(const Settings& settings) const { return field.print(settings); }

  // The error for a wrong value. `shown` is that value, ready to print. A secret is left out.
  absl::Status Refuse(std::string_view shown) const;
};

std::span<const Setting> AllSettings();

// By name or alias. Ignores case, as Redis does. Null if there is no such setting.
const Setting* FindSetting(std::string_view name);

// Quotes a user's text for an error, but nothing after the name of a secret setting: a missing
// separator or quote can leave that setting's value there.
std::string QuotedUnlessSecret(std::string_view text);

// The name that is the fewest edits from `name`, among the settings and `other_names`.
std::string_view NearestName(std::string_view name,
                             std::span<const std::string_view> other_names = {});

}  // namespace footfall::config
