#include "server/config/series_policy.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "base/text.h"
#include "base/words.h"
#include "data/series/policy_text.h"
#include "server/config/table.h"
#include "server/config/text_file.h"

namespace footfall::config {
namespace {

using calendar::Policy;

// A stray line in a file may be another setting, and may hold a password.
absl::Status CheckKey(std::string_view key) {
  if (series::IsPolicyKey(key)) return absl::OkStatus();
  if (FindSetting(key) != nullptr) {
    return Error("{} is a setting, and goes before the first [[series]] or on its own line", key);
  }
  if (key == "match") return Error("match is given twice");
  return Error("a series policy has no key {}; expected match, {}", QuotedUnlessSecret(key),
               series::kPolicyKeys);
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
  for (std::size_t i = 1; i < words->size(); i += 2)
    FOOTFALL_RETURN_IF_ERROR(CheckKey(ToLower((*words)[i])));
  Policy policy{.match = words->front()};
  FOOTFALL_RETURN_IF_ERROR(series::SetPolicyKeys(policy, std::span(*words).subspan(1)));
  return AddPolicy(std::move(policy), policies);
}

std::string PrintPolicies(const std::vector<Policy>& policies) {
  std::vector<std::string> lines;
  std::ranges::transform(policies, std::back_inserter(lines), series::PolicyLine);
  return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace

absl::Status SetPolicyKey(Policy& policy, std::string_view key, std::string_view value) {
  if (key == "match") {
    policy.match = value;
    return absl::OkStatus();
  }
  FOOTFALL_RETURN_IF_ERROR(CheckKey(key));
  return series::SetPolicyKey(policy, key, value);
}

absl::Status AddPolicy(Policy policy, std::vector<Policy>& policies) {
  FOOTFALL_RETURN_IF_ERROR(series::CheckPolicy(policy));
  for (const Policy& earlier : policies) {
    if (!Shadows(earlier.match, policy.match)) continue;
    return Error("the policy for {} would never apply, as the one for {} comes first",
                 Quoted(policy.match), Quoted(earlier.match));
  }
  policies.push_back(std::move(policy));
  return absl::OkStatus();
}

absl::Status ReadIdKeys(std::vector<Policy>& policies) {
  for (Policy& policy : policies) {
    if (policy.id_key_file.empty()) continue;
    absl::StatusOr<fine::IdKey> key = ReadIdKey(policy.id_key_file);
    if (!key.ok()) return key.status();
    policy.id_key = std::make_shared<const fine::IdKey>(*std::move(key));
  }
  return absl::OkStatus();
}

absl::StatusOr<fine::IdKey> ReadIdKey(const std::filesystem::path& path) {
  const absl::StatusOr<std::string> text = ReadTextFile(path);
  if (!text.ok()) return Annotate(text.status(), "id-key-file");
  absl::StatusOr<fine::IdKey> key = fine::IdKey::Parse(*text);
  if (!key.ok()) return Annotate(key.status(), "id-key-file: " + path.string());
  return key;
}

Field PolicyLines(std::vector<Policy> Settings::*member) {
  return Lines(member, "a glob and a policy's keys and values, on one line", AddPolicyLine,
               PrintPolicies);
}

}  // namespace footfall::config
