#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <fmt/core.h>

#include "base/text.h"
#include "server/acl/password.h"
#include "server/acl/users.h"
#include "server/commands/common/arguments.h"
#include "server/commands/families.h"
#include "server/dispatch/command_table.h"
#include "server/dispatch/permissions.h"

namespace footfall::commands {
namespace {

void ReplyWithFailure(Call& call, const absl::Status& status) {
  call.reply().Error(fmt::format("ERR {}", Message(status)));
}

void FinishChangeOfUsers(Call& call, const absl::Status& status) {
  if (!status.ok()) return ReplyWithFailure(call, status);
  DisconnectRevoked(call);
  call.reply().Ok();
}

// For a subcommand with one optional argument.
template <void (*Handler)(Call&)>
void WithAtMostOneArgument(Call& call) {
  if (call.args().size() <= 3) return Handler(call);
  call.reply().Error(fmt::format(
      "ERR unknown subcommand or wrong number of arguments for '{}'. Try ACL HELP.", call.arg(1)));
}

void AclSetUser(Call& call) {
  FinishChangeOfUsers(call, call.services().users.Set(call.arg(2), call.args().subspan(3)));
}

void AclDelUser(Call& call) {
  const absl::StatusOr<int> deleted = call.services().users.Delete(call.args().subspan(2));
  if (!deleted.ok()) return ReplyWithFailure(call, deleted.status());
  DisconnectRevoked(call);
  call.reply().Integer(*deleted);
}

void AclLoad(Call& call) { FinishChangeOfUsers(call, call.services().users.Load()); }

void AclSave(Call& call) {
  const absl::Status status = call.services().users.Save();
  status.ok() ? call.reply().Ok() : ReplyWithFailure(call, status);
}

void AclGetUser(Call& call) {
  resp::Writer& reply = call.reply();
  const auto user = call.services().users.Find(call.arg(2));
  if (user == nullptr) return reply.Null();
  const std::vector<std::string_view> flags = user->Flags();
  reply.Map(6);
  reply.Field("flags").Set(flags.size());
  for (const std::string_view flag : flags) reply.Bulk(flag);
  reply.Field("passwords").Strings(user->password_hashes());
  reply.Field("commands").Bulk(user->commands().Describe());
  reply.Field("keys").Bulk(user->keys().Describe());
  reply.Field("channels").Bulk(user->channels().Describe());
  reply.Field("selectors").Array(0);
}

void AclList(Call& call) {
  const auto users = call.services().users.All();
  call.reply().Array(users.size());
  for (const auto& user : users) call.reply().Bulk(user->Describe());
}

void AclUsers(Call& call) {
  const auto users = call.services().users.All();
  call.reply().Array(users.size());
  for (const auto& user : users) call.reply().Bulk(user->name());
}

void AclWhoAmI(Call& call) { call.reply().Bulk(call.session().user->name()); }

void AclCat(Call& call) {
  if (call.args().size() == 2) return call.reply().Strings(acl::CategoryNames(acl::kEveryCategory));
  const std::optional<acl::Categories> category = acl::FindCategory(call.arg(2));
  if (!category) {
    return call.reply().Error(fmt::format("ERR Unknown category '{}'", call.arg(2).substr(0, 128)));
  }
  std::vector<std::string_view> names;
  for (const Command& command : call.services().table.all()) {
    if ((command.acl & *category) != 0) names.push_back(command.name);
  }
  call.reply().Strings(names);
}

void AclGenPass(Call& call) {
  const std::optional<std::int64_t> bits =
      call.args().size() == 3 ? ReadInteger(call, call.arg(2)) : 256;
  if (!bits) return;
  if (*bits < 1 || *bits > 4096) {
    return call.reply().Error(
        "ERR ACL GENPASS argument must be the number of bits for the output password, a positive "
        "number up to 4096");
  }
  const absl::StatusOr<std::string> password = acl::GeneratePassword((*bits + 3) / 4);
  password.ok() ? call.reply().Bulk(*password) : ReplyWithFailure(call, password.status());
}

std::string_view NameOf(acl::Denial::Reason reason) {
  constexpr std::string_view kNames[] = {"auth", "command", "key", "channel"};
  return kNames[static_cast<std::size_t>(reason)];
}

void AclDryRun(Call& call) {
  resp::Writer& reply = call.reply();
  const auto user = call.services().users.Find(call.arg(2));
  if (user == nullptr) return reply.Error(fmt::format("ERR User '{}' not found", call.arg(2)));
  const resp::Arguments words = call.args().subspan(3);
  const Lookup lookup = call.services().table.Resolve(words);
  if (lookup.outcome == Lookup::kWrongArity) return reply.Error(WrongArity(lookup.command->name));
  if (lookup.outcome != Lookup::kFound) {
    return reply.Error(fmt::format("ERR Command '{}' not found", words[0]));
  }

  const Request request(*lookup.command, words, call.session(), call.services().keyspace);
  const std::optional<Forbidden> forbidden = FindForbidden(*user, request, call.worker());
  if (!forbidden) return reply.Ok();
  reply.Bulk(fmt::format("User {} has no permissions to {} the '{}' {}", user->name(),
                         forbidden->reason == acl::Denial::Reason::kCommand ? "run" : "access",
                         forbidden->object, NameOf(forbidden->reason)));
}

void WriteLogEntry(const acl::Log::Entry& entry, std::int64_t now_ms, resp::Writer& reply) {
  reply.Map(10);
  reply.Field("count").Integer(entry.count);
  reply.Field("reason").Bulk(NameOf(entry.denial.reason));
  reply.Field("context").Bulk(entry.denial.context);
  reply.Field("object").Bulk(entry.denial.object);
  reply.Field("username").Bulk(entry.denial.username);
  reply.Field("age-seconds").Double(static_cast<double>(now_ms - entry.updated_ms) / 1000);
  reply.Field("client-info").Bulk(entry.denial.client_info);
  reply.Field("entry-id").Integer(entry.id);
  reply.Field("timestamp-created").Integer(entry.created_ms);
  reply.Field("timestamp-last-updated").Integer(entry.updated_ms);
}

void AclLog(Call& call) {
  acl::Log& log = call.services().users.log();
  const bool has_argument = call.args().size() == 3;
  if (has_argument && EqualsIgnoringCase(call.arg(2), "reset")) {
    log.Clear();
    return call.reply().Ok();
  }
  const std::optional<std::int64_t> count = has_argument ? ReadInteger(call, call.arg(2)) : 10;
  if (!count) return;
  const std::vector<acl::Log::Entry> entries = log.Latest(std::max<std::int64_t>(*count, 0));
  call.reply().Array(entries.size());
  for (const acl::Log::Entry& entry : entries) WriteLogEntry(entry, call.now_ms(), call.reply());
}

// LOAD and SAVE are refused in transactions, which would hold their locks while the disk works.
// clang-format off
constexpr Command kAclCommands[] = {
    {.name = "acl|setuser", .syntax = "username [rule ...]", .arity = -3,
     .flags = kAdmin | kNoScript | kSecret, .handler = AclSetUser,
     .summary = "Creates or changes a user. If a rule is wrong, none is applied."},
    {.name = "acl|getuser", .syntax = "username", .arity = 3,
     .flags = kAdmin | kNoScript | kSecret, .handler = AclGetUser,
     .summary = "Gives a user's flags, password hashes and rights."},
    {.name = "acl|deluser", .syntax = "username [username ...]", .arity = -3,
     .flags = kAdmin | kNoScript | kSecret, .handler = AclDelUser,
     .summary = "Deletes users, and closes their connections."},
    {.name = "acl|list", .arity = 2,
     .flags = kAdmin | kNoScript, .handler = AclList,
     .summary = "Gives every user as a line of an ACL file."},
    {.name = "acl|users", .arity = 2,
     .flags = kAdmin | kNoScript, .handler = AclUsers,
     .summary = "Gives the names of the users."},
    {.name = "acl|whoami", .arity = 2,
     .flags = kNoScript, .handler = AclWhoAmI,
     .summary = "Gives the name of this connection's user."},
    {.name = "acl|cat", .syntax = "[category]", .arity = -2,
     .flags = kNoScript, .handler = WithAtMostOneArgument<AclCat>,
     .summary = "Lists the categories, or the commands in one."},
    {.name = "acl|genpass", .syntax = "[bits]", .arity = -2,
     .flags = kNoScript, .handler = WithAtMostOneArgument<AclGenPass>,
     .summary = "Gives a random password in hex, of 256 bits by default."},
    {.name = "acl|dryrun", .syntax = "username command [arg ...]", .arity = -4,
     .flags = kAdmin | kNoScript | kSecret, .handler = AclDryRun,
     .summary = "Says whether a user may run a command, without running it."},
    {.name = "acl|log", .syntax = "[count|RESET]", .arity = -2,
     .flags = kAdmin | kNoScript, .handler = WithAtMostOneArgument<AclLog>,
     .summary = "Gives the latest denials and failed logins, or forgets them."},
    {.name = "acl|load", .arity = 2,
     .flags = kAdmin | kNoScript | kNoMulti, .handler = AclLoad,
     .summary = "Replaces all users with those of the ACL file, unless it has an error."},
    {.name = "acl|save", .arity = 2,
     .flags = kAdmin | kNoScript | kNoMulti, .handler = AclSave,
     .summary = "Writes all users to the ACL file, atomically."},
};
// clang-format on

}  // namespace

Family AclCommands() { return {"Access control", "server", 0, kAclCommands, kWhileLoading}; }

}  // namespace footfall::commands
