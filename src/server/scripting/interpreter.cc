#include "server/scripting/interpreter.h"

#include "server/scripting/conversions.h"
#include "server/scripting/sandbox.h"

namespace footfall::scripting {
namespace {

// What lies on the stack between runs, so that starting one allocates nothing.
constexpr int kErrorHandlerIndex = 1;
constexpr int kProtectedRunIndex = 2;

// The upvalues of ProtectedRun.
constexpr int kInterpreterIndex = lua_upvalueindex(1);
constexpr int kGlobalsIndex = lua_upvalueindex(2);
constexpr int kKeysIndex = lua_upvalueindex(3);
constexpr int kArgumentsIndex = lua_upvalueindex(4);

void* KeyOf(const Script& script) { return const_cast<Script*>(&script); }

// Pushes the script's function, or nil if it has not been compiled.
void PushFunction(lua_State* lua, const Script& script) {
  lua_pushlightuserdata(lua, KeyOf(script));
  lua_rawget(lua, LUA_REGISTRYINDEX);
}

void CompileAndKeep(lua_State* lua, const Script& script) {
  lua_pushlightuserdata(lua, KeyOf(script));
  if (!LoadSource(lua, script.body(), "@user_script")) lua_error(lua);
  lua_rawset(lua, LUA_REGISTRYINDEX);
}

// Whether it is a table with no metatable, whose keys are from 1 to `size` in that order.
bool IsPlainList(lua_State* lua, int index, std::size_t size) {
  if (!lua_istable(lua, index)) return false;
  const int top = lua_gettop(lua);
  std::size_t found = 0;
  bool plain = lua_getmetatable(lua, index) == 0;
  for (lua_pushnil(lua); plain && lua_next(lua, index) != 0; lua_pop(lua, 1)) {
    plain =
        lua_type(lua, -2) == LUA_TNUMBER && lua_tonumber(lua, -2) == static_cast<double>(++found);
  }
  lua_settop(lua, top);
  return plain && found == size;
}

// The last run's table, at `index`, is filled again unless the script left anything in it that
// would not be overwritten. Nothing else can refer to it, as a script has nowhere to keep a value.
void SetGlobalList(lua_State* lua, const char* name, int index,
                   std::span<const std::string_view> elements, bool is_untouched) {
  if (!is_untouched && !IsPlainList(lua, index, elements.size())) {
    lua_createtable(lua, static_cast<int>(elements.size()), 0);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, kGlobalsIndex, name);
    lua_replace(lua, index);
  }
  int size = 0;
  for (const std::string_view element : elements) {
    PushString(lua, element);
    lua_rawseti(lua, index, ++size);
  }
}

// Replaces what a script raised with the text of its error reply, while its frames still exist.
int HandleError(lua_State* lua) {
  if (!ContextOf(lua).run.killed) NoteFailureLocation(lua, 1);
  if (lua_istable(lua, 1)) {
    PushRawField(lua, 1, "err");
    if (!lua_isstring(lua, -1)) lua_pushliteral(lua, "ERR unknown error");
  } else if (lua_isboolean(lua, 1)) {
    lua_pushstring(lua, lua_toboolean(lua, 1) ? "ERR true" : "ERR false");
  } else {
    lua_pushfstring(lua, "ERR %s",
                    lua_isstring(lua, 1) ? lua_tostring(lua, 1) : luaL_typename(lua, 1));
  }
  lua_tostring(lua, -1);
  return 1;
}

}  // namespace

Interpreter::Interpreter(std::size_t memory_limit_bytes, const KeyArgumentsOf& key_arguments_of)
    : context_{.memory_limit_bytes = memory_limit_bytes, .key_arguments_of = key_arguments_of},
      lua_(NewState(context_)) {
  const MemoryLimitLift lift(context_);
  lua_pushcfunction(lua_, HandleError);
  lua_pushlightuserdata(lua_, this);
  OpenSandbox(lua_);
  lua_pushnil(lua_);
  lua_pushnil(lua_);
  lua_pushcclosure(lua_, ProtectedRun, 4);
  InstallKillHook(lua_);
}

Interpreter::~Interpreter() { lua_close(lua_); }

absl::Status Interpreter::Compile(const Script& script) {
  const auto compile = [](lua_State* lua) {
    CompileAndKeep(lua, *static_cast<const Script*>(lua_touserdata(lua, 1)));
    return 0;
  };
  if (lua_cpcall(lua_, compile, KeyOf(script)) == 0) return absl::OkStatus();
  absl::Status failure = Error("ERR Error compiling script (new function): {}", ToText(lua_, -1));
  lua_pop(lua_, 1);
  return failure;
}

void Interpreter::Forget(const Script& script) {
  const MemoryLimitLift lift(context_);
  lua_pushlightuserdata(lua_, KeyOf(script));
  lua_pushnil(lua_);
  lua_rawset(lua_, LUA_REGISTRYINDEX);
}

void Interpreter::Run(const Script& script, std::span<const std::string_view> keys,
                      std::span<const std::string_view> arguments, Host& host,
                      resp::Writer& reply) {
  context_.run = {.host = &host};
  context_.failure_location.clear();
  script_ = &script;
  keys_ = keys;
  arguments_ = arguments;

  lua_pushvalue(lua_, kProtectedRunIndex);
  lua_pushlightuserdata(lua_, &reply);
  const int status = lua_pcall(lua_, 1, 0, kErrorHandlerIndex);
  if (status != 0) {
    reply.Error(DescribeFailure(status));
    lua_settop(lua_, kProtectedRunIndex);
    InstallKillHook(lua_);
  }

  if (context_.run.changed_settings) RestoreSettings(lua_);
  context_.EmptyScratch(resp::Protocol::kResp2).buffer().Trim();
}

int Interpreter::ProtectedRun(lua_State* lua) {
  auto& self = *static_cast<Interpreter*>(lua_touserdata(lua, kInterpreterIndex));
  auto& reply = *static_cast<resp::Writer*>(lua_touserdata(lua, 1));
  const std::pair sizes(self.keys_.size(), self.arguments_.size());
  const bool are_untouched = std::exchange(self.untouched_sizes_, std::nullopt) == sizes;
  SetGlobalList(lua, "KEYS", kKeysIndex, self.keys_, are_untouched);
  SetGlobalList(lua, "ARGV", kArgumentsIndex, self.arguments_, are_untouched);
  if (self.script_->only_reads_lists) self.untouched_sizes_ = sizes;

  PushFunction(lua, *self.script_);
  if (lua_isnil(lua, -1)) {
    CompileAndKeep(lua, *self.script_);
    PushFunction(lua, *self.script_);
  }
  lua_call(lua, 0, 1);
  // If the kill struck in a coroutine, its caller may have got to the end.
  if (self.context_.run.killed) StopIfKilled(lua);

  // The client must not get half a reply if this fails.
  resp::Writer& draft = self.context_.EmptyScratch(reply.protocol());
  WriteValue(lua, draft);
  if (draft.buffer().overflowed()) RaiseMemoryError(lua);
  reply.Append(draft);
  return 0;
}

std::string Interpreter::DescribeFailure(int status) {
  std::string text;
  if (context_.run.killed) {
    text = "ERR Script killed by user with SCRIPT KILL...";
  } else if (status == LUA_ERRMEM) {
    text =
        fmt::format("ERR Script needs more than {} bytes of memory", context_.memory_limit_bytes);
  } else {
    text = status == LUA_ERRRUN ? ToText(lua_, -1) : "ERR error in error handling";
  }
  const std::string& location = context_.failure_location;
  return fmt::format("{} script: {}{}{}.", text, script_->sha, location.empty() ? "" : ", on ",
                     location);
}

}  // namespace footfall::scripting
