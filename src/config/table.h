// The one table of settings. It serves the TOML file, the flags, --help and the reference.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/status.h"
#include "config/field.h"
#include "config/settings.h"

namespace footfall::config {

struct Setting {
  std::string_view name;  // Redis's, where Redis has the setting.
  Field field;
  std::string_view summary;

  // Sets the member from its text in Redis's form. A failure changes nothing.
  absl::Status Parse(std::string_view text, Settings& settings) const;

  // The member in Redis's form, which Parse reads back.
  std::string Print(const Settings& settings) const { return field.print(settings); }

  // The error for a wrong value. `shown` is that value, ready to print.
  absl::Status Refuse(std::string_view shown) const;
};

std::span<const Setting> AllSettings();

// Ignores case, as Redis does. Null if there is no such setting.
const Setting* FindSetting(std::string_view name);

// The name that is the fewest edits from `name`, among the settings and `other_names`.
std::string_view NearestName(std::string_view name,
                             std::span<const std::string_view> other_names = {});

}  // namespace footfall::config
