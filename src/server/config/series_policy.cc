#include "server/config/series_policy.h"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "base/numbers.h"
#include "base/text.h"
#include "base/words.h"
#include "server/config/table.h"

namespace footfall::config {
namespace {

using calendar::Policy;
using calendar::Spelling;

struct KeepKey {
  std::string_view name;
  std::optional<int> Policy::*member;
  int max;
};

constexpr KeepKey kKeepKeys[] = {{"keep-days", &Policy::keep_days, calendar::kMaxKeepDays},
                                 {"keep-weeks", &Policy::keep_weeks, calendar::kMaxKeepWeeks},
                                 {"keep-months", &Policy::keep_months, calendar::kMaxKeepMonths}};

constexpr std::pair<std::string_view, bool Policy::*> kSwitchKeys[] = {
    {"all-time", &Policy::all_time}, {"count-views", &Policy::count_views}};

absl::Status RefuseValue(std::string_view key, std::string_view value, std::string_view expected) {
  return Error("{} cannot be {}: expected {}", key, Quoted(value), expected);
}

// 0 is refused, because it means "for ever" in other settings and would here lose data.
absl::Status SetKeep(Policy& policy, const KeepKey& key, std::string_view value) {
  const std::optional<std::int64_t> count = ParseInteger(value);
  if (!count || *count < 1 || *count > key.max) {
    return RefuseValue(key.name, value, fmt::format("1 to {}, such as 13", key.max));
  }
  policy.*key.member = static_cast<int>(*count);
  return absl::OkStatus();
}

absl::Status SetSwitch(bool& member, std::string_view key, std::string_view value) {
  const std::string word = ToLower(value);
  member = word == "yes" || word == "true";
  if (member || word == "no" || word == "false") return absl::OkStatus();
  return RefuseValue(key, value, "true or false, or yes or no");
}

absl::Status SetDayFormat(Policy& policy, std::string_view value) {
  for (const Spelling spelling : {Spelling::kCompact, Spelling::kDashed}) {
    if (value != FormatOf(spelling)) continue;
    policy.day_format = spelling;
    return absl::OkStatus();
  }
  return RefuseValue("day-format", value, R"("%Y%m%d" or "%Y-%m-%d")");
}

absl::Status RefuseKey(std::string_view key) {
  if (FindSetting(key) != nullptr) {
    return Error("{} is a setting, and goes before the first [[series]] or on its own line", key);
  }
  return Error(
      "a series policy has no key {}; expected match, time-zone, day-format, keep-days, "
      "keep-weeks, keep-months, all-time or count-views",
      QuotedUnlessSecret(key));
}

// Catches a whole policy in one pair of quotes, curly quotes, and stray spaces.
bool LooksLikeOneGlob(std::string_view glob) {
  constexpr std::string_view kStrays[] = {
      "time-zone", "day-format", "keep-", "all-time", "count-views", "“", "”", "‘", "’"};
  return !glob.starts_with(' ') && !glob.ends_with(' ') &&
         std::ranges::none_of(kStrays, [&](auto stray) { return glob.find(stray) != glob.npos; });
}

// Whether `earlier` plainly matches all that `later` does.
bool Shadows(std::string_view earlier, std::string_view later) {
  const std::string_view start = earlier.substr(0, earlier.find_first_of("*?[\\"));
  return earlier == later || (earlier.substr(start.size()) == "*" && later.starts_with(start));
}

absl::Status AddPolicyLine(std::string_view line, std::vector<Policy>& policies) {
  const std::optional<std::vector<std::string>> words = SplitWords(line);
  if (!words || words->size() % 2 == 0 || std::ranges::count(*words, "#") > 0) {
    return Error(
        "series cannot be {}: expected a glob and pairs, such as uv* keep-days 35 all-time yes, "
        "and no comment",
        Quoted(words ? fmt::format("{}", fmt::join(*words, " ")) : std::string{line}));
  }
  Policy policy{.match = words->front()};
  std::set<std::string> given = {"match"};
  for (std::size_t i = 1; i < words->size(); i += 2) {
    const std::string key = ToLower((*words)[i]);
    FOOTFALL_RETURN_IF_ERROR(SetPolicyKey(policy, key, (*words)[i + 1]));
    if (!given.insert(key).second) return Error("{} is given twice", key);
  }
  return AddPolicy(std::move(policy), policies);
}

std::string LineOf(const Policy& policy) {
  std::string line = fmt::format("{} time-zone {} day-format {}", QuoteWord(policy.match),
                                 policy.zone.name(), FormatOf(policy.day_format));
  for (const KeepKey& key : kKeepKeys) {
    if (const auto count = policy.*key.member) line += fmt::format(" {} {}", key.name, *count);
  }
  for (const auto& [name, member] : kSwitchKeys) {
    if (policy.*member) line += fmt::format(" {} yes", name);
  }
  return line;
}

std::string PrintPolicies(const std::vector<Policy>& policies) {
  std::vector<std::string> lines;
  std::ranges::transform(policies, std::back_inserter(lines), LineOf);
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace

absl::Status SetPolicyKey(Policy& policy, std::string_view key, std::string_view value) {
  if (key == "match") {
    policy.match = value;
    return absl::OkStatus();
  }
  if (key == "time-zone") {
    absl::StatusOr<calendar::Zone> zone = calendar::Zone::Load(value);
    if (zone.ok()) policy.zone = *zone;
    return zone.status();
  }
  if (key == "day-format") return SetDayFormat(policy, value);
  for (const KeepKey& keep : kKeepKeys) {
    if (key == keep.name) return SetKeep(policy, keep, value);
  }
  for (const auto& [name, member] : kSwitchKeys) {
    if (key == name) return SetSwitch(policy.*member, key, value);
  }
  return RefuseKey(key);
}

absl::Status AddPolicy(Policy policy, std::vector<Policy>& policies) {
  if (policy.match.empty()) return Error(R"(a series policy needs a glob, such as match = "uv*")");
  if (!LooksLikeOneGlob(policy.match)) {
    return Error(R"({} would match no series: expected only a glob there, such as "uv*")",
                 Quoted(policy.match));
  }
  if (policy.rolls_up() && !policy.keep_days) {
    return Error(
        "the policy for {} needs keep-days, such as 35, because days roll up as they expire",
        Quoted(policy.match));
  }
  for (const Policy& earlier : policies) {
    if (!Shadows(earlier.match, policy.match)) continue;
    return Error("the policy for {} would never apply, as the one for {} comes first",
                 Quoted(policy.match), Quoted(earlier.match));
  }
  policies.push_back(std::move(policy));
  return absl::OkStatus();
}

Field PolicyLines(std::vector<Policy> Settings::*member) {
  return Lines(member, "a glob and a policy's keys and values, on one line", AddPolicyLine,
               PrintPolicies);
}

}  // namespace footfall::config
