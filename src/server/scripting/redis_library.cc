#include <cmath>
#include <string>
#include <utility>

#include <spdlog/spdlog.h>

#include "base/sha1.h"
#include "base/version.h"
#include "server/scripting/binding.h"
#include "server/scripting/conversions.h"
#include "server/scripting/libraries.h"

namespace footfall::scripting {
namespace {

constexpr std::size_t kMaxLogLineBytes = 1024;
constexpr spdlog::level::level_enum kLogLevels[] = {spdlog::level::trace, spdlog::level::debug,
                                                    spdlog::level::info, spdlog::level::warn};
constexpr int kReplicateAll = 3;

// Scripts see a failure as {err = text}, which some functions return and others raise.
int ReturnFailure(lua_State* lua, std::string_view text) {
  PushTagged(lua, "err", text);
  return 1;
}

int RaiseFailure(lua_State* lua, std::string_view text) {
  PushTagged(lua, "err", text);
  return lua_error(lua);
}

// Lua's own "%.14g" would lose digits of large ids, and write 1e+15 where commands need an integer.
std::string FormatArgument(double number) {
  if (number == 0) return "0";
  return std::isnan(number) && std::signbit(number) ? "-nan" : resp::FormatDouble(number);
}

// Points `context.command` at the function's arguments. Returns an error, or nothing.
std::string_view ReadCommand(lua_State* lua, Context& context) {
  CountInstructions(lua, kInstructionsPerPeriod);  // A command may be slow.
  const int count = lua_gettop(lua);
  if (count == 0) return "ERR Please specify at least one argument for this redis lib call";
  context.command.clear();
  for (int i = 1; i <= count; ++i) {
    const int type = lua_type(lua, i);
    if (type == LUA_TNUMBER) {
      PushString(lua, FormatArgument(lua_tonumber(lua, i)));
      lua_replace(lua, i);
    } else if (type != LUA_TSTRING) {
      return "ERR Lua redis lib command arguments must be strings or integers";
    }
    context.command.push_back(ToString(lua, i));
  }
  return {};
}

// Pushes the command's reply, and tells whether it is other than an error.
bool CallCommand(lua_State* lua) {
  Context& context = ContextOf(lua);
  if (const std::string_view error = ReadCommand(lua, context); !error.empty()) {
    PushTagged(lua, "err", error);
    return false;
  }
  resp::Writer& writer = context.EmptyScratch(context.run.protocol);
  context.run.host->Call(context.command, writer);
  if (writer.buffer().overflowed()) RaiseMemoryError(lua);
  std::string_view reply = writer.buffer().view();
  const bool failed = reply.starts_with('-');
  PushReply(lua, reply);
  return !failed;
}

// redis.call(command, ...)
int RedisCall(lua_State* lua) { return CallCommand(lua) ? 1 : lua_error(lua); }

// redis.pcall(command, ...)
int RedisPcall(lua_State* lua) {
  CallCommand(lua);
  return 1;
}

// redis.acl_check_cmd(command, ...)
int AclCheckCommand(lua_State* lua) {
  Context& context = ContextOf(lua);
  if (const std::string_view error = ReadCommand(lua, context); !error.empty()) {
    return RaiseFailure(lua, error);
  }
  if (const std::optional<bool> allowed = context.run.host->MayCall(context.command)) {
    lua_pushboolean(lua, *allowed);
    return 1;
  }
  return RaiseFailure(lua, context.key_arguments_of(context.command.front())
                               ? "ERR Wrong number of args for redis.acl_check_cmd()"
                               : "ERR Invalid command passed to redis.acl_check_cmd()");
}

bool HasOneString(lua_State* lua) {
  return lua_gettop(lua) == 1 && lua_type(lua, 1) == LUA_TSTRING;
}

// redis.status_reply(text)
int StatusReply(lua_State* lua) {
  if (!HasOneString(lua)) return ReturnFailure(lua, "ERR wrong number or type of arguments");
  PushTagged(lua, "ok", ToString(lua, 1));
  return 1;
}

// redis.error_reply(text), where the first of several words is the error's code
int ErrorReply(lua_State* lua) {
  if (!HasOneString(lua)) return ReturnFailure(lua, "ERR wrong number or type of arguments");
  std::string_view message = ToText(lua, 1);
  if (message.starts_with('-')) message.remove_prefix(1);
  std::string_view code = "ERR";
  if (const std::size_t space = message.find(' '); space != std::string_view::npos) {
    code = message.substr(0, space);
    message.remove_prefix(space + 1);
  }
  message = message.substr(0, message.find_last_not_of("\r\n") + 1);
  if (!message.empty()) message.remove_prefix(message.find_first_not_of("\r\n"));
  return ReturnFailure(lua, fmt::format("{} {}", code, message));
}

// redis.sha1hex(text)
int RedisSha1Hex(lua_State* lua) {
  if (lua_gettop(lua) != 1) return RaiseFailure(lua, "ERR wrong number of arguments");
  CountInstructions(lua, ToString(lua, 1).size() / kBytesPerInstruction);
  PushString(lua, Sha1Hex(ToString(lua, 1)));
  return 1;
}

// redis.log(level, text, ...)
int RedisLog(lua_State* lua) {
  const int count = lua_gettop(lua);
  if (count < 2) return RaiseFailure(lua, "ERR redis.log() requires two arguments or more.");
  if (!lua_isnumber(lua, 1)) {
    return RaiseFailure(lua, "ERR First argument must be a number (log level).");
  }
  const lua_Integer level = lua_tointeger(lua, 1);
  if (level < 0 || level >= std::ssize(kLogLevels)) {
    return RaiseFailure(lua, "ERR Invalid log level.");
  }
  std::string line;
  for (int i = 2; i <= count && line.size() < kMaxLogLineBytes; ++i) {
    if (!lua_isstring(lua, i)) continue;
    if (i > 2) line += ' ';
    line += ToText(lua, i).substr(0, kMaxLogLineBytes - line.size());
  }
  spdlog::log(kLogLevels[level], spdlog::string_view_t(line));
  return 0;
}

// redis.setresp(2 or 3)
int SetResp(lua_State* lua) {
  if (lua_gettop(lua) != 1) return RaiseFailure(lua, "ERR redis.setresp() requires one argument.");
  const lua_Integer version = lua_tointeger(lua, 1);
  if (version != 2 && version != 3) return RaiseFailure(lua, "ERR RESP version must be 2 or 3.");
  ContextOf(lua).run.protocol = static_cast<resp::Protocol>(version);
  return 0;
}

// redis.set_repl(flags), which has no effect
int SetRepl(lua_State* lua) {
  if (lua_gettop(lua) != 1) return RaiseFailure(lua, "ERR redis.set_repl() requires one argument.");
  if ((lua_tointeger(lua, 1) & ~kReplicateAll) == 0) return 0;
  return RaiseFailure(
      lua, "ERR Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
}

template <bool kValue>
int ReturnBoolean(lua_State* lua) {
  lua_pushboolean(lua, kValue);
  return 1;
}

constexpr luaL_Reg kRedisFunctions[] = {
    {"call", RedisCall},
    {"pcall", RedisPcall},
    {"acl_check_cmd", AclCheckCommand},
    {"status_reply", StatusReply},
    {"error_reply", ErrorReply},
    {"sha1hex", RedisSha1Hex},
    {"log", RedisLog},
    {"setresp", SetResp},
    {"set_repl", SetRepl},
    {"replicate_commands", ReturnBoolean<true>},
    // What these two do in Redis when no debugger is attached.
    {"breakpoint", ReturnBoolean<false>},
    {"debug", [](lua_State*) { return 0; }},
    {nullptr, nullptr},
};

constexpr std::pair<const char*, int> kRedisConstants[] = {
    {"LOG_DEBUG", 0},
    {"LOG_VERBOSE", 1},
    {"LOG_NOTICE", 2},
    {"LOG_WARNING", 3},
    {"REPL_NONE", 0},
    {"REPL_AOF", 1},
    {"REPL_SLAVE", 2},
    {"REPL_REPLICA", 2},
    {"REPL_ALL", kReplicateAll},
    {"REDIS_VERSION_NUM", kRedisVersionNumber},
};

}  // namespace

void PushRedisLibrary(lua_State* lua) {
  lua_newtable(lua);
  luaL_register(lua, nullptr, kRedisFunctions);
  for (const auto& [name, value] : kRedisConstants) {
    lua_pushinteger(lua, value);
    lua_setfield(lua, -2, name);
  }
  lua_pushlstring(lua, kRedisVersion.data(), kRedisVersion.size());
  lua_setfield(lua, -2, "REDIS_VERSION");
}

}  // namespace footfall::scripting
