#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "base/glob.h"
#include "base/text.h"
#include "server/commands/common/arguments.h"
#include "server/commands/descriptions.h"
#include "server/commands/families.h"
#include "server/dispatch/command_table.h"

namespace footfall::commands {
namespace {

// Those named after the subcommand, with null for an unknown one; or else all.
std::vector<const Command*> ChosenCommands(const Call& call) {
  const CommandTable& table = call.services().table;
  std::vector<const Command*> chosen;
  for (std::size_t i = 2; i < call.args().size(); ++i) chosen.push_back(table.Find(call.arg(i)));
  if (!chosen.empty()) return chosen;
  for (const Command& command : table.top_level()) chosen.push_back(&command);
  return chosen;
}

void CommandInfo(Call& call) {
  const std::vector<const Command*> chosen = ChosenCommands(call);
  call.reply().Array(chosen.size());
  for (const Command* command : chosen) {
    command == nullptr ? call.reply().Null() : WriteCommandInfo(call.reply(), *command);
  }
}

void CommandDocs(Call& call) {
  std::vector<const Command*> chosen = ChosenCommands(call);
  std::erase(chosen, nullptr);
  call.reply().Map(chosen.size());
  for (const Command* command : chosen) WriteCommandDocs(call.reply(), *command);
}

void CommandCount(Call& call) {
  call.reply().Integer(std::ssize(call.services().table.top_level()));
}

void CommandList(Call& call) {
  const bool filtered = call.args().size() == 5 && EqualsIgnoringCase(call.arg(2), "filterby");
  const std::string kind = filtered ? ToLower(call.arg(3)) : "pattern";
  const std::string value = filtered ? ToLower(call.arg(4)) : "*";
  if ((!filtered && call.args().size() > 2) ||
      (kind != "pattern" && kind != "aclcat" && kind != "module")) {
    return call.reply().Error(kSyntaxError);
  }
  std::vector<std::string_view> names;
  for (const Command& command : call.services().table.all()) {
    if ((kind == "pattern" && GlobMatches(value, command.name)) ||
        (kind == "aclcat" && std::ranges::count(acl::CategoryNames(command.acl), value) > 0)) {
      names.push_back(command.name);
    }
  }
  call.reply().Strings(names);
}

template <bool WithFlags>
void CommandGetKeys(Call& call) {
  const resp::Arguments args = call.args().subspan(2);
  const Lookup lookup = call.services().table.Resolve(args);
  if (lookup.outcome != Lookup::kFound && lookup.outcome != Lookup::kWrongArity) {
    return call.reply().Error("ERR Invalid command specified");
  }
  if (lookup.command->keys.first == 0)
    return call.reply().Error("ERR The command has no key arguments");
  if (lookup.outcome == Lookup::kWrongArity) {
    return call.reply().Error("ERR Invalid number of arguments specified for command");
  }
  const Request request(*lookup.command, args, call.session(), call.services().keyspace);
  call.reply().Array(request.keys.size());
  for (std::size_t i = 0; i < request.keys.size(); ++i) {
    if (WithFlags) call.reply().Array(2);
    call.reply().Bulk(request.keys[i].name);
    if (WithFlags) WriteKeyFlags(call.reply(), request.AccessTo(i));
  }
}

// clang-format off
constexpr Command kCatalogCommands[] = {
    {.name = "command", .arity = -1,
     .handler = CommandInfo,
     .summary = "The same as COMMAND INFO."},
    {.name = "command|info", .syntax = "[name ...]", .arity = -2,
     .handler = CommandInfo,
     .summary = "Gives the arity, flags, keys and ACL categories of those commands, or of all."},
    {.name = "command|docs", .syntax = "[name ...]", .arity = -2,
     .handler = CommandDocs,
     .summary = "Gives the summary and arguments of those commands, or of all."},
    {.name = "command|count", .arity = 2,
     .handler = CommandCount,
     .summary = "Gives the number of commands."},
    {.name = "command|list", .syntax = "[FILTERBY <ACLCAT category|PATTERN pattern|MODULE name>]",
     .arity = -2, .handler = CommandList,
     .summary = "Lists the names of commands and subcommands."},
    {.name = "command|getkeys", .syntax = "command [arg ...]", .arity = -3,
     .handler = CommandGetKeys<false>,
     .summary = "Picks the keys out of a command."},
    {.name = "command|getkeysandflags", .syntax = "command [arg ...]", .arity = -3,
     .handler = CommandGetKeys<true>,
     .summary = "Picks the keys out of a command, with whether each is read or written."},
};
// clang-format on

}  // namespace

Family CatalogCommands() {
  return {"Commands", "server", acl::kConnection, kCatalogCommands, kWhileLoading};
}

}  // namespace footfall::commands
