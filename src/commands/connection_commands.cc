#include <algorithm>
#include <optional>

#include <fmt/core.h>

#include "base/numbers.h"
#include "base/text.h"
#include "commands/arguments.h"
#include "commands/call.h"
#include "commands/families.h"

namespace footfall::commands {
namespace {

void Ping(Call& call) {
  if (call.args().size() > 2) return call.reply().Error(WrongArity(call.command().name));
  if (call.args().size() == 2) return call.reply().Bulk(call.arg(1));
  call.reply().Simple("PONG");
}

void Echo(Call& call) { call.reply().Bulk(call.arg(1)); }

void Select(Call& call) {
  const std::optional<int> database = ReadDatabase(call, call.arg(1));
  if (!database) return;
  call.session().database = *database;
  call.reply().Ok();
}

void Quit(Call& call) {
  call.reply().Ok();
  call.session().state = Session::State::kClosing;
}

struct HelloOptions {
  resp::Protocol protocol;
  std::optional<std::string_view> user;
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
      rest = rest.subspan(3);
    } else if (EqualsIgnoringCase(rest[0], "setname") && rest.size() >= 2) {
      if (!std::ranges::all_of(rest[1], [](char c) { return c > ' ' && c <= '~'; })) {
        return Refuse(call,
                      "ERR Client names cannot contain spaces, newlines or special characters.");
      }
      options.client_name = rest[1];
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
  // The only user has no password, and so accepts any.
  if (options->user.value_or("default") != "default") {
    return call.reply().Error("WRONGPASS invalid username-password pair or user is disabled.");
  }
  if (options->client_name) call.session().name = *options->client_name;

  resp::Writer& reply = call.reply();
  reply.set_protocol(options->protocol);
  reply.Map(7);
  reply.Field("server").Bulk("redis");
  reply.Field("version").Bulk(kRedisVersion);
  reply.Field("proto").Integer(static_cast<int>(options->protocol));
  reply.Field("id").Integer(call.session().id);
  reply.Field("mode").Bulk("standalone");
  reply.Field("role").Bulk("master");
  reply.Field("modules").Array(0);
}

// clang-format off
constexpr Command kConnectionCommands[] = {
    {.name = "hello", .syntax = "[protocol [AUTH username password] [SETNAME name]]", .arity = -1,
     .flags = kFast, .handler = Hello,
     .summary = "Chooses RESP2 or RESP3, and describes the server."},
    {.name = "ping", .syntax = "[message]", .arity = -1,
     .flags = kFast, .handler = Ping,
     .summary = "Answers PONG, or the message."},
    {.name = "echo", .syntax = "message", .arity = 2,
     .flags = kFast, .handler = Echo,
     .summary = "Answers the message."},
    {.name = "select", .syntax = "database", .arity = 2,
     .flags = kFast, .handler = Select,
     .summary = "Chooses the database for this connection."},
    {.name = "quit", .arity = -1,
     .flags = kFast, .handler = Quit,
     .summary = "Closes the connection once its replies are sent."},
};
// clang-format on

}  // namespace

Family ConnectionCommands() { return {"Connection", kConnectionCommands}; }

}  // namespace footfall::commands
