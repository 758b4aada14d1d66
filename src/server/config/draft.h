#pragma once

#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"
#include "server/config/foreign_directives.h"
#include "server/config/settings.h"
#include "server/config/table.h"

namespace footfall::config {

// Settings as they are gathered from lines in Redis's notation, in a file and then in flags.
// `place` says where a line is, and starts any error about it.
class Draft {
 public:
  // A value that Redis takes and Footfall cannot honour does not fail here but in Verdict, as a
  // later line may take it back.
  absl::Status Set(const Setting& setting, std::string_view text, std::string_view place);
  void Ignore(const ForeignDirective& directive, std::string_view name, std::string_view text,
              std::string_view place);

  // From here on, a list that grows with each line starts afresh.
  void StartSource() { given_.clear(); }

  // Whether the current source has given the setting.
  bool WasGiven(std::string_view name) const { return given_.contains(name); }

  // The first thing asked for, and not taken back, that cannot be honoured.
  absl::Status Verdict() const;

  Settings& settings() { return settings_; }

  // Each name once, in order of appearance.
  const std::vector<std::string>& ignored() const { return ignored_; }

 private:
  // Replaces any earlier objection to `name`. An OK status withdraws it.
  void Object(std::string_view name, const absl::Status& status);

  Settings settings_;
  std::set<std::string_view> given_;
  std::vector<std::string> ignored_;
  std::vector<std::pair<std::string_view, absl::Status>> objections_;
};

}  // namespace footfall::config
