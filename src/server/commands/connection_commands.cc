#include <optional>

#include <fmt/core.h>

#include "base/numbers.h"
#include "base/text.h"
#include "base/version.h"
#include "server/commands/common/arguments.h"
#include "server/commands/families.h"
#include "server/dispatch/permissions.h"
#include "server/dispatch/transaction.h"
#include "server/replication/replication.h"
#include "server/sessions/broker.h"
#include "server/sessions/monitors.h"

namespace footfall::commands {
namespace {

constexpr std::string_view kWrongPassword =
    "WRONGPASS invalid username-password pair or user is disabled.";

void Ping(Call& call) {
  if (call.args().size() > 2) return call.reply().Error(WrongArity(call.command().name));
  if (call.session().subscription_count() > 0 &&
      call.session().reply.protocol() == resp::Protocol::kResp2) {
    call.reply().Array(2);
    return call.reply().Field("pong").Bulk(call.args().size() == 2 ? call.arg(1) : "");
  }
  if (call.args().size() == 2) return call.reply().Bulk(call.arg(1));
  call.reply().Simple("PONG");
}

void Echo(Call& call) { call.reply().Bulk(call.arg(1)); }

void Select(Call& call) {
  if (ParseInteger(call.arg(1)).value_or(0) != 0 && RefuseInCluster(call, "SELECT")) return;
  const std::optional<int> database = ReadDatabase(call, call.arg(1));
  if (!database) return;
  call.session().database = *database;
  call.reply().Ok();
}

void Quit(Call& call) {
  call.reply().Ok();
  call.session().state = Session::State::kClosing;
}

void Reset(Call& call) {
  Session& session = call.session();
  EndTransaction(session);
  call.services().broker.UnsubscribeAll(session);
  call.services().monitors.Remove(session);
  BecomeDefaultUser(session, call.services().users);
  session.database = 0;
  session.name.clear();
  session.reads_from_replica = false;
  session.no_evict = false;
  if (session.replies == Session::Replies::kOff) session.replies = Session::Replies::kOn;
  session.reply.set_protocol(resp::Protocol::kResp2);
  call.reply().Simple("RESET");
}

void Auth(Call& call) {
  if (call.args().size() > 3) return call.reply().Error(kSyntaxError);
  const bool names_user = call.args().size() == 3;
  if (!names_user && !call.services().users.Find("default")->has_password()) {
    return call.reply().Error(
        "ERR AUTH <password> called without any password configured for the default user. Are you "
        "sure your configuration is correct?");
  }
  const bool accepted = LogIn(call, names_user ? call.arg(1) : "default", call.args().back());
  accepted ? call.reply().Ok() : call.reply().Error(kWrongPassword);
}

struct HelloOptions {
  resp::Protocol protocol;
  std::optional<std::string_view> user;
  std::string_view password;
  std::optional<std::string_view> client_name;
};

std::optional<HelloOptions> ReadHelloOptions(Call& call) {
  HelloOptions options{.protocol = call.reply().protocol()};
  if (call.args().size() == 1) return options;
  const std::optional<std::int64_t> version = ParseInteger(call.arg(1));
  if (!version) return Refuse(call, "ERR Protocol version is not an integer or out of range");
  if (*version != 2 && *version != 3) return Refuse(call, "NOPROTO unsupported protocol version");
  options.protocol = static_cast<resp::Protocol>(*version);

  for (resp::Arguments rest = call.args().subspan(2); !rest.empty();) {
    if (EqualsIgnoringCase(rest[0], "auth") && rest.size() >= 3) {
      options.user = rest[1];
      options.password = rest[2];
      rest = rest.subspan(3);
    } else if (EqualsIgnoringCase(rest[0], "setname") && rest.size() >= 2) {
      options.client_name = ReadLabel(call, "Client names", rest[1]);
      if (!options.client_name) return std::nullopt;
      rest = rest.subspan(2);
    } else {
      return Refuse(call, fmt::format("ERR Syntax error in HELLO option '{}'", rest[0]));
    }
  }
  return options;
}

void Hello(Call& call) {
  const std::optional<HelloOptions> options = ReadHelloOptions(call);
  if (!options) return;
  if (!options->user) call.RevealArguments();
  if (options->user && !LogIn(call, *options->user, options->password)) {
    return call.reply().Error(kWrongPassword);
  }
  if (!call.session().authenticated) {
    return call.reply().Error(
        "NOAUTH HELLO must be called with the client already authenticated, otherwise the HELLO "
        "<proto> AUTH <user> <pass> option can be used to authenticate the client and select the "
        "RESP protocol version at the same time");
  }
  if (options->client_name) call.session().name = *options->client_name;

  resp::Writer& reply = call.reply();
  reply.set_protocol(options->protocol);
  reply.Map(7);
  reply.Field("server").Bulk("redis");
  reply.Field("version").Bulk(kRedisVersion);
  reply.Field("proto").Integer(static_cast<int>(options->protocol));
  reply.Field("id").Integer(call.session().peer.id);
  reply.Field("mode").Bulk(call.settings().cluster_enabled ? "cluster" : "standalone");
  reply.Field("role").Bulk(call.services().replication.role().is_replica() ? "replica" : "master");
  reply.Field("modules").Array(0);
}

constexpr Flags kAlwaysAvailable = kFast | kNoScript | kNoAuth | kAllowBusy;

// clang-format off
constexpr Command kConnectionCommands[] = {
    {.name = "hello", .syntax = "[protocol [AUTH username password] [SETNAME name]]", .arity = -1,
     .flags = kAlwaysAvailable | kSecret, .handler = Hello,
     .summary = "Chooses RESP2 or RESP3, and describes the server."},
    {.name = "auth", .syntax = "[username] password", .arity = -2,
     .flags = kAlwaysAvailable | kSecret, .handler = Auth,
     .summary = "Logs in, as the default user unless another is named."},
    {.name = "ping", .syntax = "[message]", .arity = -1,
     .flags = kFast | kWhileSubscribed, .handler = Ping,
     .summary = "Answers PONG, or the message."},
    {.name = "echo", .syntax = "message", .arity = 2,
     .flags = kFast, .handler = Echo,
     .summary = "Answers the message."},
    {.name = "select", .syntax = "database", .arity = 2,
     .flags = kFast, .handler = Select,
     .summary = "Chooses the database for this connection."},
    {.name = "quit", .arity = -1,
     .flags = kAlwaysAvailable | kNotQueued | kWhileSubscribed, .handler = Quit,
     .summary = "Closes the connection once its replies are sent."},
    {.name = "reset", .arity = 1,
     .flags = kAlwaysAvailable | kNotQueued | kWhileSubscribed, .handler = Reset,
     .summary = "Puts the connection back as it was when new, which also logs it out."},
};
// clang-format on

}  // namespace

Family ConnectionCommands() {
  return {"Connection", "connection", acl::kConnection, kConnectionCommands, kWhileLoading};
}

}  // namespace footfall::commands
