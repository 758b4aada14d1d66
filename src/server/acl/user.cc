#include "server/acl/user.h"

#include <algorithm>

#include "base/check.h"
#include "base/text.h"
#include "server/acl/password.h"

namespace footfall::acl {
namespace {

// An ACL file has no quoting, so whatever is printed there must be one word.
bool IsOneWord(std::string_view text) {
  using std::string_view_literals::operator""sv;
  return text.find_first_of(" \t\n\v\f\r\0"sv) == text.npos &&
         text.find(kNoBreakSpace) == text.npos;
}

bool IsPasswordRule(std::string_view rule) { return rule.find_first_of("><#!") == 0; }
bool IsRightRule(std::string_view rule) { return rule.find_first_of("+-~%&") == 0; }

}  // namespace

absl::Status CheckUserName(std::string_view name) {
  if (name.empty()) return Error("Usernames can't be empty");
  if (!IsOneWord(name)) return Error("Usernames can't contain spaces or null characters");
  if (IsPasswordRule(name)) return Error("Usernames can't start with >, <, # or !");
  return absl::OkStatus();
}

bool IsSafeToShow(std::string_view rule, std::string_view previous_rule) {
  return IsRightRule(rule) && rule.find_first_of("><#!") == rule.npos &&
         previous_rule.find_first_of("><") != 0;
}

User::User(std::string_view name, const RuleContext& context) : name_(name) {
  if (context.all_channels_by_default) FOOTFALL_CHECK(channels_.Add("&*").ok());
}

absl::Status User::Apply(std::string_view rule, const RuleContext& context) {
  if (rule.empty()) return absl::OkStatus();
  if (IsPasswordRule(rule)) return ApplyPassword(rule);
  if (rule.starts_with('(')) return Error("Selectors are not supported; use a user for each");

  absl::Status status =
      IsRightRule(rule) ? ApplyRight(rule, context.catalog) : ApplyKeyword(ToLower(rule), context);
  unrestricted_ = commands_.AllowsAll() && keys_.AllowsAll() && channels_.AllowsAll();
  return status;
}

absl::Status User::ApplyKeyword(std::string_view keyword, const RuleContext& context) {
  if (keyword == "allkeys") return ApplyRight("~*", context.catalog);
  if (keyword == "allchannels") return ApplyRight("&*", context.catalog);
  if (keyword == "allcommands") return ApplyRight("+@all", context.catalog);
  if (keyword == "nocommands") return ApplyRight("-@all", context.catalog);

  if (keyword == "on" || keyword == "off") {
    enabled_ = keyword == "on";
  } else if (keyword == "nopass" || keyword == "resetpass") {
    accepts_any_password_ = keyword == "nopass";
    password_hashes_.clear();
  } else if (keyword == "sanitize-payload" || keyword == "skip-sanitize-payload") {
    skips_sanitizing_ = keyword == "skip-sanitize-payload";
  } else if (keyword == "resetkeys") {
    keys_ = {};
  } else if (keyword == "resetchannels") {
    channels_ = {};
  } else if (keyword == "reset") {
    *this = User(name_, context);
  } else if (keyword != "clearselectors") {  // There are never any to clear.
    return Error("Syntax error");
  }
  return absl::OkStatus();
}

absl::Status User::ApplyPassword(std::string_view rule) {
  const char sign = rule.front();
  const std::string_view secret = rule.substr(1);
  const std::string hash = sign == '>' || sign == '<' ? HashPassword(secret) : std::string(secret);
  if (!IsPasswordHash(hash)) {
    return Error(
        "The password hash must be exactly 64 characters and contain only lowercase hexadecimal "
        "characters");
  }
  if (sign == '>' || sign == '#') {
    accepts_any_password_ = false;
    if (!AcceptsPasswordHash(hash)) password_hashes_.push_back(hash);
  } else if (std::erase(password_hashes_, hash) == 0) {
    return Error("The password you are trying to remove from the user does not exist");
  }
  return absl::OkStatus();
}

absl::Status User::ApplyRight(std::string_view rule, const Catalog& catalog) {
  if (!IsOneWord(rule)) return Error("Syntax error");
  if (rule.starts_with('&')) return channels_.Add(rule);
  if (rule.starts_with('~') || rule.starts_with('%')) return keys_.Add(rule);
  return commands_.Apply(rule, catalog);
}

bool User::AcceptsPasswordHash(std::string_view hash) const {
  return accepts_any_password_ ||
         std::ranges::any_of(password_hashes_,
                             [&](const std::string& own) { return HashesEqual(own, hash); });
}

std::vector<std::string_view> User::Flags() const {
  std::vector<std::string_view> flags = {enabled_ ? "on" : "off"};
  if (accepts_any_password_) flags.emplace_back("nopass");
  flags.emplace_back(skips_sanitizing_ ? "skip-sanitize-payload" : "sanitize-payload");
  return flags;
}

std::string User::Describe() const {
  std::string line = "user " + name_;
  const auto add = [&](std::string_view words) {
    if (!words.empty()) line.append(" ").append(words);
  };
  for (const std::string_view flag : Flags()) add(flag);
  for (const std::string& hash : password_hashes_) add('#' + hash);
  add(keys_.Describe());
  if (!channels_.AllowsAll()) add("resetchannels");  // Whatever the reader's default is.
  add(channels_.Describe());
  add(commands_.Describe());
  return line;
}

}  // namespace footfall::acl
