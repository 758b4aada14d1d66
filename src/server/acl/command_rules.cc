#include "server/acl/command_rules.h"

#include <algorithm>

#include "base/text.h"
#include "server/acl/redis_commands.h"

namespace footfall::acl {
namespace {

absl::Status UnknownName() { return Error("Unknown command or category name in ACL"); }

bool IsKnown(const Catalog& catalog, std::string_view name) {
  return HasCommand(catalog, name) || IsRedisCommand(name);
}

}  // namespace

absl::Status CommandRules::Apply(std::string_view rule, const Catalog& catalog) {
  const bool allow = rule.starts_with('+');
  const std::string name = ToLower(rule.substr(1));
  if (name == "@all") {
    *this = {};
    starts_from_all_ = allow;
    if (allow) allowed_.set();
    return absl::OkStatus();
  }

  if (name.starts_with('@')) {
    FOOTFALL_RETURN_IF_ERROR(ApplyToCategory(allow, name.substr(1), catalog));
  } else if (name.find('|') == std::string::npos) {
    FOOTFALL_RETURN_IF_ERROR(ApplyToCommand(allow, name, catalog));
  } else {
    FOOTFALL_RETURN_IF_ERROR(ApplyToPart(allow, name, catalog));
  }
  std::erase_if(rules_, [&](std::string_view old) { return IsPartOf(old.substr(1), name); });
  rules_.push_back(rule.front() + name);
  return absl::OkStatus();
}

absl::Status CommandRules::ApplyToCategory(bool allow, std::string_view name,
                                           const Catalog& catalog) {
  const std::optional<Categories> category = FindCategory(name);
  if (!category) return UnknownName();
  for (int id = 0; id < std::ssize(catalog); ++id) {
    if ((catalog[id].categories & *category) != 0) Set(id, allow);
  }
  return absl::OkStatus();
}

absl::Status CommandRules::ApplyToCommand(bool allow, std::string_view name,
                                          const Catalog& catalog) {
  if (!IsKnown(catalog, name)) return UnknownName();
  for (int id = 0; id < std::ssize(catalog); ++id) {
    if (IsPartOf(catalog[id].name, name)) Set(id, allow);
  }
  return absl::OkStatus();
}

// What follows the bar is a subcommand if the command has any here, and otherwise a first argument.
// As in Redis, only what it calls a subcommand can be denied.
absl::Status CommandRules::ApplyToPart(bool allow, std::string_view name, const Catalog& catalog) {
  const std::string_view command = name.substr(0, name.rfind('|'));
  const std::string_view part = name.substr(command.size() + 1);
  if (!IsKnown(catalog, command)) return UnknownName();
  if (command.find('|') != std::string_view::npos) {
    return Error("Allowing first-arg of a subcommand is not supported");
  }
  if (part.empty()) return Error("Syntax error");
  if (HasCommand(catalog, name)) return ApplyToCommand(allow, name, catalog);
  if (HasSubcommandsInRedis(command) ? !IsRedisCommand(name) : !allow) return UnknownName();

  const auto row = std::ranges::find(catalog, command, &CommandInfo::name);
  const bool can_be_called = row != catalog.end() && !HasSubcommands(catalog, command);
  if (!can_be_called) return absl::OkStatus();

  const auto id = static_cast<int>(row - catalog.begin());
  std::erase_if(exceptions_, [&](const Exception& each) {
    return each.command_id == id && each.first_argument == part;
  });
  if (allow != allowed_[id]) exceptions_.push_back({id, std::string(part)});
  return absl::OkStatus();
}

void CommandRules::Set(int command_id, bool allow) {
  allowed_[command_id] = allow;
  std::erase_if(exceptions_, [&](const Exception& each) { return each.command_id == command_id; });
}

bool CommandRules::IsException(int command_id, std::string_view first_argument) const {
  return std::ranges::any_of(exceptions_, [&](const Exception& each) {
    return each.command_id == command_id && EqualsIgnoringCase(each.first_argument, first_argument);
  });
}

std::string CommandRules::Describe() const {
  std::string text = starts_from_all_ ? "+@all" : "-@all";
  for (const std::string& rule : rules_) text += ' ' + rule;
  return text;
}

}  // namespace footfall::acl
