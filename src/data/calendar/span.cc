#include "data/calendar/span.h"

namespace footfall::calendar {
namespace {

constexpr std::string_view kAllTimeSuffix = ":all";

constexpr std::string_view MarkerOf(Unit unit) {
  return unit == Unit::kDay ? ":" : (unit == Unit::kWeek ? ":week:" : ":month:");
}

std::optional<SplitName> SplitAtLabel(std::string_view name, Unit unit, std::size_t label_bytes) {
  const std::size_t suffix_bytes = MarkerOf(unit).size() + label_bytes;
  if (name.size() <= suffix_bytes || name[name.size() - label_bytes - 1] != ':') return {};
  const std::string_view prefix = name.substr(0, name.size() - suffix_bytes);
  if (!name.substr(prefix.size()).starts_with(MarkerOf(unit))) return {};
  const std::optional<Day> day = ParseLabel(name.substr(name.size() - label_bytes), unit);
  if (!day) return {};
  return SplitName{prefix, {unit, *day}};
}

}  // namespace

void AppendSuffix(std::string& name, Span span, Spelling spelling) {
  name += span.unit ? MarkerOf(*span.unit) : kAllTimeSuffix;
  if (!span.unit) return;
  AppendLabel(name, span.day, *span.unit, span.is_day() ? spelling : Spelling::kCompact);
}

std::optional<SplitName> SplitKeyName(std::string_view name) {
  if (auto split = SplitAtLabel(name, Unit::kDay, sizeof "20261107" - 1)) return split;
  if (auto split = SplitAtLabel(name, Unit::kDay, sizeof "2026-11-07" - 1)) return split;
  if (auto split = SplitAtLabel(name, Unit::kWeek, sizeof "2026W45" - 1)) return split;
  if (auto split = SplitAtLabel(name, Unit::kMonth, sizeof "202611" - 1)) return split;
  if (name.size() <= kAllTimeSuffix.size() || !name.ends_with(kAllTimeSuffix)) return {};
  return SplitName{name.substr(0, name.size() - kAllTimeSuffix.size()), kAllTime};
}

}  // namespace footfall::calendar
