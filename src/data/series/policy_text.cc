#include "data/series/policy_text.h"

#include <algorithm>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "base/numbers.h"
#include "base/sha1.h"
#include "base/text.h"
#include "base/words.h"

namespace footfall::series {
namespace {

using calendar::Policy;
using calendar::Spelling;

struct NumberKey {
  std::string_view name;
  std::optional<int> Policy::*member;
  int max;
};

constexpr NumberKey kNumberKeys[] = {
    {"keep-days", &Policy::keep_days, calendar::kMaxKeepDays},
    {"keep-weeks", &Policy::keep_weeks, calendar::kMaxKeepWeeks},
    {"keep-months", &Policy::keep_months, calendar::kMaxKeepMonths},
    {"keep-hours", &Policy::keep_hours, calendar::kMaxKeepHours},
    {"keep-minutes", &Policy::keep_minutes, calendar::kMaxKeepMinutes},
    {"max-values", &Policy::max_values, calendar::kHighestRowLimit},
    {"max-rows", &Policy::max_rows, calendar::kHighestRowLimit}};

constexpr std::pair<std::string_view, bool Policy::*> kSwitchKeys[] = {
    {"all-time", &Policy::all_time}, {"count-views", &Policy::count_views}};

constexpr std::string_view kOtherKeys[] = {"time-zone", "day-format", "precision", "identity",
                                           "id-key-file"};
constexpr std::string_view kFingerprintKey = "id-key-fingerprint";

absl::Status RefuseValue(std::string_view key, std::string_view value, std::string_view expected) {
  return Error("{} cannot be {}: expected {}", key, Quoted(value), expected);
}

// 0 is refused, because it means "for ever" in other settings and would here lose data.
absl::Status SetNumber(Policy& policy, const NumberKey& key, std::string_view value) {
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

absl::Status SetPrecision(Policy& policy, std::string_view value) {
  policy.has_high_precision = EqualsIgnoringCase(value, "high");
  if (policy.has_high_precision || EqualsIgnoringCase(value, "standard")) return absl::OkStatus();
  return RefuseValue("precision", value, "standard or high");
}

absl::Status SetLabel(Policy& policy, std::string_view value) {
  if (!IsIdentityLabel(value))
    return RefuseValue("identity", value, "1 to 64 letters, digits or any of ._-, as in cookie-v2");
  policy.identity.label = value;
  return absl::OkStatus();
}

// Catches a whole policy in one pair of quotes, curly quotes, and stray spaces.
bool LooksLikeOneGlob(std::string_view glob) {
  constexpr std::string_view kStrays[] = {"time-zone",   "day-format", "keep-",    "all-time",
                                          "count-views", "max-values", "max-rows", "id-key-file",
                                          " precision ", " identity ", "“",        "”",
                                          "‘",           "’"};
  return !glob.starts_with(' ') && !glob.ends_with(' ') &&
         std::ranges::none_of(kStrays, [&](auto stray) { return glob.find(stray) != glob.npos; });
}

void ClearKey(Policy& policy, std::string_view key) {
  const Policy defaults;
  if (key == "time-zone") policy.zone = defaults.zone;
  if (key == "day-format") policy.day_format = defaults.day_format;
  if (key == "precision") policy.has_high_precision = false;
  if (key == "identity") policy.identity.label.clear();
  if (key == "id-key-file") policy.id_key_file.clear();
  for (const NumberKey& number : kNumberKeys) {
    if (key == number.name) policy.*number.member = defaults.*number.member;
  }
  for (const auto& [name, member] : kSwitchKeys) {
    if (key == name) policy.*member = defaults.*member;
  }
}

}  // namespace

bool IsIdentityLabel(std::string_view text) {
  constexpr std::size_t kMaxLabelBytes = 64;
  return !text.empty() && text.size() <= kMaxLabelBytes && std::ranges::all_of(text, [](char c) {
    return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-';
  });
}

bool IsPolicyKey(std::string_view key) {
  return std::ranges::count(kOtherKeys, key) > 0 ||
         std::ranges::count(kNumberKeys, key, &NumberKey::name) > 0 ||
         std::ranges::any_of(kSwitchKeys, [&](const auto& each) { return each.first == key; });
}

absl::Status SetPolicyKey(Policy& policy, std::string_view key, std::string_view value) {
  if (IsPolicyKey(key) && EqualsIgnoringCase(value, "none")) {
    ClearKey(policy, key);
    return absl::OkStatus();
  }
  if (key == "time-zone") {
    absl::StatusOr<calendar::Zone> zone = calendar::Zone::Load(value);
    if (zone.ok()) policy.zone = *zone;
    return zone.status();
  }
  if (key == "day-format") return SetDayFormat(policy, value);
  if (key == "precision") return SetPrecision(policy, value);
  if (key == "identity") return SetLabel(policy, value);
  if (key == "id-key-file") {
    policy.id_key_file = value;
    return value.empty() ? RefuseValue(key, value, "the path of a file") : absl::OkStatus();
  }
  for (const NumberKey& number : kNumberKeys) {
    if (key == number.name) return SetNumber(policy, number, value);
  }
  for (const auto& [name, member] : kSwitchKeys) {
    if (key == name) return SetSwitch(policy.*member, key, value);
  }
  return Error("a series policy has no key {}; expected {}", Quoted(key), kPolicyKeys);
}

absl::Status SetPolicyKeys(Policy& policy, std::span<const std::string> words) {
  std::set<std::string> given;
  for (std::size_t i = 0; i + 1 < words.size(); i += 2) {
    const std::string key = ToLower(words[i]);
    FOOTFALL_RETURN_IF_ERROR(SetPolicyKey(policy, key, words[i + 1]));
    if (!given.insert(key).second) return Error("{} is given twice", key);
  }
  if (words.size() % 2 != 0) return Error("{} has no value", Quoted(words.back()));
  return absl::OkStatus();
}

absl::Status CheckPolicy(const Policy& policy) {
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
  return absl::OkStatus();
}

absl::StatusOr<Policy> ParsePolicyLine(std::string_view line) {
  const std::optional<std::vector<std::string>> words = SplitWords(line);
  if (!words || words->empty()) return Error("{} is not a policy", Quoted(line));
  Policy policy{.match = words->front()};
  std::span<const std::string> keys = std::span(*words).subspan(1);
  if (keys.size() >= 2 && keys[keys.size() - 2] == kFingerprintKey) {
    policy.identity.key_fingerprint = keys.back();
    keys = keys.first(keys.size() - 2);
  }
  FOOTFALL_RETURN_IF_ERROR(SetPolicyKeys(policy, keys));
  FOOTFALL_RETURN_IF_ERROR(CheckPolicy(policy));
  return policy;
}

std::string PolicyLine(const Policy& policy) {
  std::string line = fmt::format("{} time-zone {} day-format {}", QuoteWord(policy.match),
                                 policy.zone.name(), FormatOf(policy.day_format));
  for (const NumberKey& key : kNumberKeys) {
    if (const auto count = policy.*key.member) line += fmt::format(" {} {}", key.name, *count);
  }
  for (const auto& [name, member] : kSwitchKeys) {
    if (policy.*member) line += fmt::format(" {} yes", name);
  }
  const std::pair<std::string_view, std::string_view> texts[] = {
      {"precision", policy.has_high_precision ? "high" : ""},
      {"identity", policy.identity.label},
      {"id-key-file", policy.id_key_file},
      {kFingerprintKey, policy.identity.key_fingerprint}};
  for (const auto& [name, text] : texts) {
    if (!text.empty()) line += fmt::format(" {} {}", name, QuoteWord(text));
  }
  return line;
}

std::string DigestOf(std::span<const calendar::Policy> policies) {
  std::string lines;
  for (const calendar::Policy& policy : policies) lines += PolicyLine(policy) + '\n';
  return Sha1Hex(lines);
}

}  // namespace footfall::series
