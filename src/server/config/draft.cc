#include "server/config/draft.h"

#include <algorithm>

#include "base/text.h"

namespace footfall::config {

absl::Status Draft::Set(const Setting& setting, std::string_view text, std::string_view place) {
  const bool is_repeated = !given_.insert(setting.name).second;
  const std::string before = setting.Print(settings_);
  // On its own first, so that two wrong values cannot add up to a right one.
  absl::Status status = Annotate(setting.Parse(text, settings_), place);
  if (setting.field.is_fixed) {
    Object(setting.name, status);
    return absl::OkStatus();
  }
  if (status.ok() && is_repeated && setting.field.shape == Shape::kGrowingList && !text.empty()) {
    return setting.Parse(fmt::format("{} {}", before, text), settings_);
  }
  return status;
}

void Draft::Ignore(const ForeignDirective& directive, std::string_view name, std::string_view text,
                   std::string_view place) {
  Object(directive.name, Annotate(directive.CheckIgnorable(text), place));
  std::string lower = ToLower(name);
  if (std::ranges::count(ignored_, lower) == 0) ignored_.push_back(std::move(lower));
}

absl::Status Draft::Verdict() const {
  return objections_.empty() ? absl::OkStatus() : objections_.front().second;
}

void Draft::Object(std::string_view name, const absl::Status& status) {
  std::erase_if(objections_, [name](const auto& objection) { return objection.first == name; });
  if (!status.ok()) objections_.emplace_back(name, status);
}

}  // namespace footfall::config
