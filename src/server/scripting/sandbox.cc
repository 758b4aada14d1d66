#include "server/scripting/sandbox.h"

#include <algorithm>
#include <cstdint>

#include "server/scripting/binding.h"
#include "server/scripting/libraries.h"

extern "C" int luaopen_bit(lua_State* lua);

namespace footfall::scripting {
namespace {

constexpr const char* kReadOnlyError = "Attempt to modify a readonly table";

// Any global that is not listed here is out of reach.
constexpr const char* kPlainGlobals[] = {
    "_VERSION", "assert",       "collectgarbage", "error",    "gcinfo", "getmetatable",
    "ipairs",   "load",         "loadstring",     "next",     "pairs",  "pcall",
    "rawequal", "rawget",       "rawset",         "select",   "type",   "unpack",
    "xpcall",   "setmetatable", "tonumber",       "tostring",
};
constexpr const char* kLibraries[] = {"bit", "cjson", "coroutine", "math",
                                      "os",  "redis", "string",    "table"};

// Replaces the table on top of the stack with a stand-in. The registry maps it back to the table.
void MakeReadOnly(lua_State* lua) {
  const int table = lua_gettop(lua);
  lua_newtable(lua);
  lua_pushvalue(lua, -1);
  lua_pushvalue(lua, table);
  lua_rawset(lua, LUA_REGISTRYINDEX);

  lua_createtable(lua, 0, 3);
  lua_pushvalue(lua, table);
  lua_setfield(lua, -2, "__index");
  lua_pushcfunction(lua, [](lua_State* state) { return luaL_error(state, kReadOnlyError); });
  lua_setfield(lua, -2, "__newindex");
  lua_pushvalue(lua, -2);  // What getmetatable gives in place of this table.
  lua_setfield(lua, -2, "__metatable");
  lua_setmetatable(lua, -2);
  lua_replace(lua, table);
}

// If the first argument is a stand-in, replaces it with the table behind it.
bool UnwrapFirstArgument(lua_State* lua) {
  if (!lua_istable(lua, 1)) return false;
  lua_pushvalue(lua, 1);
  lua_rawget(lua, LUA_REGISTRYINDEX);
  const bool is_stand_in = lua_istable(lua, -1);
  is_stand_in ? lua_replace(lua, 1) : lua_pop(lua, 1);
  return is_stand_in;
}

// Only for functions that never hand their table on.
int GuardRawRead(lua_State* lua) {
  UnwrapFirstArgument(lua);
  return CallGuarded(lua);
}

int GuardRawWrite(lua_State* lua) {
  if (!UnwrapFirstArgument(lua)) return CallGuarded(lua);
  lua_pushstring(lua, kReadOnlyError);
  return lua_error(lua);
}

// table.insert and table.remove move each element past the position. A negative position, or a few
// scattered keys that make the length huge, would keep them at it for billions of steps.
int GuardShift(lua_State* lua) {
  if (lua_istable(lua, 1)) {
    constexpr std::size_t kBytesPerElement = 16;
    const auto length = static_cast<std::int64_t>(lua_objlen(lua, 1));
    const std::size_t moves = std::max<std::int64_t>(length - luaL_optint(lua, 2, length), 0);
    const std::size_t longest_array = ContextOf(lua).memory_limit_bytes / kBytesPerElement;
    luaL_argcheck(lua, moves <= longest_array, 2, "too many elements to move");
    CountInstructions(lua, moves);
  }
  return GuardRawWrite(lua);
}

int GuardInsert(lua_State* lua) {
  return lua_gettop(lua) == 3 ? GuardShift(lua) : GuardRawWrite(lua);
}

void GuardRawAccess(lua_State* lua) {
  lua_getglobal(lua, "table");
  Guard(lua, "foreach", GuardRawRead);
  Guard(lua, "insert", GuardInsert);
  Guard(lua, "remove", GuardShift);
  Guard(lua, "sort", GuardRawWrite);

  lua_pushvalue(lua, LUA_GLOBALSINDEX);
  for (const char* name : {"next", "rawget"}) Guard(lua, name, GuardRawRead);
  for (const char* name : {"rawset", "setmetatable"}) Guard(lua, name, GuardRawWrite);
  lua_getglobal(lua, "pairs");  // It keeps its own copy of `next`.
  lua_getglobal(lua, "next");
  lua_setupvalue(lua, -2, 1);
  lua_pop(lua, 3);
}

int RefuseMissingGlobal(lua_State* lua) {
  return luaL_error(lua, "Script attempted to access nonexistent global variable '%s'",
                    lua_isstring(lua, 2) ? lua_tostring(lua, 2) : luaL_typename(lua, 2));
}

void OpenLibraries(lua_State* lua) {
  for (const lua_CFunction open :
       {luaopen_base, luaopen_math, luaopen_os, luaopen_string, luaopen_table, luaopen_bit}) {
    lua_pushcfunction(lua, open);
    lua_call(lua, 0, 0);
  }
  lua_newtable(lua);
  lua_getglobal(lua, "os");
  lua_getfield(lua, -1, "clock");
  lua_setfield(lua, -3, "clock");
  lua_pop(lua, 1);
  lua_setglobal(lua, "os");

  PushJsonLibrary(lua);
  lua_setglobal(lua, "cjson");
  PushRedisLibrary(lua);
  lua_setglobal(lua, "redis");
  ReplacePatternFunctions(lua);
  GuardStandardLibraries(lua);
  GuardRawAccess(lua);
}

// All strings share a metatable, which leads to the real string library.
void HideStringMetatable(lua_State* lua, int globals) {
  lua_pushliteral(lua, "");
  lua_getmetatable(lua, -1);
  lua_newtable(lua);
  lua_getfield(lua, globals, "string");
  lua_setfield(lua, -2, "__index");
  MakeReadOnly(lua);
  lua_setfield(lua, -2, "__metatable");
  lua_pop(lua, 2);
}

}  // namespace

void OpenSandbox(lua_State* lua) {
  OpenLibraries(lua);

  lua_newtable(lua);
  const int globals = lua_gettop(lua);
  for (const char* name : kPlainGlobals) {
    lua_getglobal(lua, name);
    lua_setfield(lua, globals, name);
  }
  for (const char* name : kLibraries) {
    lua_getglobal(lua, name);
    MakeReadOnly(lua);
    lua_setfield(lua, globals, name);
  }
  lua_getfield(lua, globals, "redis");
  lua_setfield(lua, globals, "server");
  HideStringMetatable(lua, globals);

  lua_newtable(lua);
  lua_pushcfunction(lua, RefuseMissingGlobal);
  lua_setfield(lua, -2, "__index");
  lua_setmetatable(lua, globals);

  lua_pushvalue(lua, globals);
  MakeReadOnly(lua);
  lua_pushvalue(lua, -1);
  lua_setfield(lua, globals, "_G");
  lua_replace(lua, LUA_GLOBALSINDEX);
}

void RestoreSettings(lua_State* lua) {
  const MemoryLimitLift lift(ContextOf(lua));
  lua_gc(lua, LUA_GCSETPAUSE, LUAI_GCPAUSE);
  lua_gc(lua, LUA_GCSETSTEPMUL, LUAI_GCMUL);
  lua_gc(lua, LUA_GCRESTART, 0);
  lua_getglobal(lua, "cjson");
  RestoreJsonSettings(lua);
  lua_pop(lua, 1);
}

bool LoadSource(lua_State* lua, std::string_view source, const char* chunk_name) {
  // Lua tells bytecode by its first byte. After a space, that byte is a syntax error.
  if (source.starts_with(LUA_SIGNATURE[0])) source = " " LUA_SIGNATURE;
  // The parser does not protect the name from the collector (CVE-2025-49844). Equal strings are
  // one object, so this copy does.
  lua_pushstring(lua, chunk_name);
  const int status = luaL_loadbuffer(lua, source.data(), source.size(), chunk_name);
  lua_remove(lua, -2);
  return status == 0;
}

}  // namespace footfall::scripting
