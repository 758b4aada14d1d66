#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "server/acl/catalog.h"
#include "server/acl/command_rules.h"
#include "server/acl/patterns.h"

namespace footfall::acl {

inline constexpr std::string_view kDefaultUser = "default";

// What gives rules their meaning.
struct RuleContext {
  Catalog catalog;
  bool all_channels_by_default = false;  // For a new user, and after "reset".
};

// It comes with text pasted from a web page, and would hide the next rule inside a pattern.
inline constexpr std::string_view kNoBreakSpace = "\xc2\xa0";

// Refuses a name that an ACL file could not hold.
absl::Status CheckUserName(std::string_view name);

// Whether an error may quote `rule`. One that is not about rights may be a password without its
// ">", and one that follows a password may be the rest of it.
bool IsSafeToShow(std::string_view rule, std::string_view previous_rule);

// A name, its passwords and its rights. Immutable once published, so threads share it freely.
class User {
 public:
  // Off, with no password and no rights.
  User(std::string_view name, const RuleContext& context);

  // Applies one rule in Redis's language. An error does not quote the rule, and changes nothing.
  absl::Status Apply(std::string_view rule, const RuleContext& context);

  const std::string& name() const { return name_; }
  bool enabled() const { return enabled_; }

  // Survives every change, and tells this user from a deleted one of the same name.
  std::uint64_t serial() const { return serial_; }
  void set_serial(std::uint64_t serial) { serial_ = serial; }

  // False for "nopass". A user who is not "nopass" and has no hashes cannot log in at all.
  bool has_password() const { return !accepts_any_password_; }
  const std::vector<std::string>& password_hashes() const { return password_hashes_; }
  bool AcceptsPasswordHash(std::string_view hash) const;

  bool unrestricted() const { return unrestricted_; }
  // The first argument matters to rules such as +select|0.
  bool MayRun(int command_id, std::string_view first_argument = {}) const {
    return commands_.Allows(command_id, first_argument);
  }
  bool MayAccess(std::string_view key, Access access) const { return keys_.Allows(key, access); }
  bool MayUseChannel(std::string_view channel) const { return channels_.AllowsChannel(channel); }
  bool MayUsePattern(std::string_view pattern) const { return channels_.AllowsPattern(pattern); }

  std::vector<std::string_view> Flags() const;
  const CommandRules& commands() const { return commands_; }
  const KeyPatterns& keys() const { return keys_; }
  const ChannelPatterns& channels() const { return channels_; }

  // The line of an ACL file that declares this user.
  std::string Describe() const;

 private:
  absl::Status ApplyKeyword(std::string_view keyword, const RuleContext& context);
  absl::Status ApplyPassword(std::string_view rule);
  absl::Status ApplyRight(std::string_view rule, const Catalog& catalog);

  std::string name_;
  std::uint64_t serial_ = 0;
  bool enabled_ = false;
  bool unrestricted_ = false;
  bool accepts_any_password_ = false;
  bool skips_sanitizing_ = false;  // Only printed: RESTORE checks every payload in full.
  std::vector<std::string> password_hashes_;
  CommandRules commands_;
  KeyPatterns keys_;
  ChannelPatterns channels_;
};

}  // namespace footfall::acl
