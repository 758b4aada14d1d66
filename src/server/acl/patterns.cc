#include "server/acl/patterns.h"

#include <algorithm>
#include <optional>

#include "base/glob.h"
#include "base/text.h"

namespace footfall::acl {
namespace {

constexpr Access Union(Access a, Access b) {
  return static_cast<Access>(static_cast<int>(a) | static_cast<int>(b));
}

// `prefix` is what comes before the ~.
std::optional<Access> ParseAccess(std::string_view prefix) {
  const std::string letters = ToUpper(prefix);
  if (letters.empty() || letters == "%RW" || letters == "%WR") return Access::kReadWrite;
  if (letters == "%R") return Access::kRead;
  if (letters == "%W") return Access::kWrite;
  return {};
}

std::string_view PrefixFor(Access access) {
  if (access == Access::kReadWrite) return "~";
  return access == Access::kRead ? "%R~" : "%W~";
}

absl::Status PatternAfterAll(std::string_view kind, std::string_view items) {
  return Error(
      "Adding a pattern after the * pattern (or the 'all{0}' flag) is not valid and does not have "
      "any effect. Try 'reset{0}' to start with an empty list of {1}",
      kind, items);
}

}  // namespace

absl::Status KeyPatterns::Add(std::string_view rule) {
  if (rule == "~*") {
    all_ = true;
    patterns_.clear();
    return absl::OkStatus();
  }
  if (all_) return PatternAfterAll("keys", "patterns");

  const std::string_view prefix = rule.substr(0, rule.find('~'));
  const std::optional<Access> access = ParseAccess(prefix);
  if (!access) return Error("Syntax error");
  const std::string_view glob = rule.substr(std::min(prefix.size() + 1, rule.size()));
  if (const auto same = std::ranges::find(patterns_, glob, &Pattern::glob);
      same != patterns_.end()) {
    same->access = Union(same->access, *access);
  } else {
    patterns_.push_back({std::string(glob), *access});
  }
  return absl::OkStatus();
}

bool KeyPatterns::Allows(std::string_view key, Access access) const {
  return all_ || std::ranges::any_of(patterns_, [&](const Pattern& pattern) {
           return Union(pattern.access, access) == pattern.access && GlobMatches(pattern.glob, key);
         });
}

std::string KeyPatterns::Describe() const {
  if (all_) return "~*";
  std::string text;
  for (const Pattern& pattern : patterns_) {
    std::string rule = fmt::format("{}{}", PrefixFor(pattern.access), pattern.glob);
    if (rule == "~*") return rule;  // It came as %RW~*. With others after it, it would not load.
    text += text.empty() ? rule : ' ' + rule;
  }
  return text;
}

absl::Status ChannelPatterns::Add(std::string_view rule) {
  const std::string_view glob = rule.substr(1);
  if (glob == "*") {
    all_ = true;
    globs_.clear();
    return absl::OkStatus();
  }
  if (all_) return PatternAfterAll("channels", "channels");
  if (!AllowsPattern(glob)) globs_.emplace_back(glob);
  return absl::OkStatus();
}

bool ChannelPatterns::AllowsChannel(std::string_view channel) const {
  return all_ || std::ranges::any_of(
                     globs_, [&](const std::string& glob) { return GlobMatches(glob, channel); });
}

bool ChannelPatterns::AllowsPattern(std::string_view pattern) const {
  return all_ || std::ranges::find(globs_, pattern) != globs_.end();
}

std::string ChannelPatterns::Describe() const {
  if (all_) return "&*";
  std::string text;
  for (const std::string& glob : globs_) text += (text.empty() ? "&" : " &") + glob;
  return text;
}

}  // namespace footfall::acl
