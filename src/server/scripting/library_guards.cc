#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>

#include "server/scripting/binding.h"
#include "server/scripting/libraries.h"
#include "server/scripting/sandbox.h"

namespace footfall::scripting {
namespace {

// Ends load and loadstring, whose source is on top of the stack.
int FinishLoad(lua_State* lua, const char* chunk_name) {
  if (LoadSource(lua, ToString(lua, -1), chunk_name)) return 1;
  lua_pushnil(lua);
  lua_insert(lua, -2);
  return 2;
}

int LoadString(lua_State* lua) {
  const char* chunk_name = luaL_optstring(lua, 2, luaL_checkstring(lua, 1));
  lua_pushvalue(lua, 1);
  return FinishLoad(lua, chunk_name);
}

// Joins the strings that the function in argument 1 returns.
int ReadPieces(lua_State* lua) {
  luaL_Buffer source;
  luaL_buffinit(lua, &source);
  while (true) {
    lua_pushvalue(lua, 1);
    lua_call(lua, 0, 1);
    if (ToString(lua, -1).empty()) break;
    luaL_addvalue(&source);
  }
  if (!lua_isnil(lua, -1) && !lua_isstring(lua, -1)) {
    return luaL_error(lua, "reader function must return a string");
  }
  lua_pop(lua, 1);
  luaL_pushresult(&source);
  return 1;
}

// Reads the whole source first, so that no script code runs in the middle of the parser.
int LoadPieces(lua_State* lua) {
  const char* chunk_name = luaL_optstring(lua, 2, "=(load)");
  luaL_checktype(lua, 1, LUA_TFUNCTION);
  lua_pushnil(lua);
  lua_pushcfunction(lua, ReadPieces);
  lua_pushvalue(lua, 1);
  return lua_pcall(lua, 1, 1, 0) == 0 ? FinishLoad(lua, chunk_name) : 2;
}

// As in Redis, a caught {err = text} becomes its text.
int GuardPcall(lua_State* lua) {
  const int results = CallGuarded(lua);
  if (lua_toboolean(lua, 1) || !lua_istable(lua, 2)) return results;
  PushRawField(lua, 2, "err");
  lua_isstring(lua, -1) ? lua_replace(lua, 2) : lua_pop(lua, 1);
  return results;
}

// The original's count of results can overflow (CVE-2025-46817).
int GuardUnpack(lua_State* lua) {
  luaL_checktype(lua, 1, LUA_TTABLE);
  const std::int64_t first = luaL_optint(lua, 2, 1);
  const std::int64_t last = luaL_optint(lua, 3, static_cast<int>(lua_objlen(lua, 1)));
  if (last - first >= LUAI_MAXCSTACK) return luaL_error(lua, "too many results to unpack");
  return CallGuarded(lua);
}

int GuardCollectGarbage(lua_State* lua) {
  ContextOf(lua).run.changed_settings = true;
  return CallGuarded(lua);
}

// Lua panics if memory runs out on behalf of a suspended coroutine, which has nowhere to catch the
// error. So its stack grows here, with the limit lifted, before it is given its arguments.
int ResumeWithRoom(lua_State* lua, lua_State* coroutine) {
  RequireMemory(lua, 0);
  if (coroutine != nullptr) {
    const MemoryLimitLift lift(ContextOf(lua));
    lua_checkstack(coroutine, lua_gettop(lua));
  }
  RequireMemory(lua, 0);
  return CallGuarded(lua);
}

int GuardResume(lua_State* lua) { return ResumeWithRoom(lua, lua_tothread(lua, 1)); }

int GuardWrapped(lua_State* lua) {
  return ResumeWithRoom(lua, lua_tothread(lua, kGuardedUpvalueIndex));
}

int GuardCreate(lua_State* lua) {
  // A coroutine that ends before its first hook would run for free.
  CountInstructions(lua, kInstructionsPerPeriod);
  return CallGuarded(lua);
}

int GuardWrap(lua_State* lua) {
  GuardCreate(lua);
  GuardFunction(lua, GuardWrapped);
  return 1;
}

// Lua makes these messages where it could not catch a lack of memory. If they exist already, making
// them takes none.
void KeepEmergencyMessages(lua_State* lua) {
  for (const char* message : {"C stack overflow", "error in error handling"}) {
    lua_pushboolean(lua, true);
    lua_setfield(lua, LUA_REGISTRYINDEX, message);
  }
}

// The original would spend seconds, beyond the hook's reach, on a result that is empty or too big.
int GuardRepeat(lua_State* lua) {
  std::size_t size = 0;
  luaL_checklstring(lua, 1, &size);
  RequireMemory(lua, static_cast<double>(size) * luaL_checkint(lua, 2));
  if (size > 0) return CallGuarded(lua);
  lua_settop(lua, 1);
  return 1;
}

// The original negates the width before it bounds it, which fails for -2^31 (CVE-2024-31449).
int GuardToHex(lua_State* lua) {
  if (lua_isnumber(lua, 2)) {
    const double width = lua_tonumber(lua, 2);
    lua_pushnumber(lua, std::isnan(width) ? 8 : std::clamp(width, -8.0, 8.0));
    lua_replace(lua, 2);
  }
  return CallGuarded(lua);
}

// math.random([[low,] high]). The original shares C's generator with the whole process.
int Random(lua_State* lua) {
  const int count = lua_gettop(lua);
  if (count > 2) return luaL_error(lua, "wrong number of arguments");
  Context& context = ContextOf(lua);
  Rand48& generator = context.run.seeded_random ? *context.run.seeded_random : context.random;
  const double fraction = static_cast<double>((generator() >> 17) % INT32_MAX) / INT32_MAX;
  if (count == 0) {
    lua_pushnumber(lua, fraction);
    return 1;
  }
  const double low = count == 2 ? luaL_checkint(lua, 1) : 1;
  const double high = luaL_checkint(lua, count);
  luaL_argcheck(lua, low <= high, count, "interval is empty");
  lua_pushnumber(lua, std::floor(fraction * (high - low + 1)) + low);
  return 1;
}

int RandomSeed(lua_State* lua) {
  const std::uint64_t seed = static_cast<std::uint32_t>(luaL_checkint(lua, 1));
  ContextOf(lua).run.seeded_random.emplace(seed << 16 | 0x330E);  // As srand48 does.
  return 0;
}

void GuardLibrary(lua_State* lua, const char* library, std::initializer_list<luaL_Reg> guards) {
  lua_getglobal(lua, library);
  for (const luaL_Reg& guard : guards) Guard(lua, guard.name, guard.func);
  lua_pop(lua, 1);
}

}  // namespace

void GuardStandardLibraries(lua_State* lua) {
  GuardLibrary(lua, "_G",
               {{"collectgarbage", GuardCollectGarbage},
                {"load", LoadPieces},
                {"loadstring", LoadString},
                {"pcall", GuardPcall},
                {"unpack", GuardUnpack}});
  GuardLibrary(lua, "string", {{"rep", GuardRepeat}});
  GuardLibrary(lua, "coroutine",
               {{"create", GuardCreate}, {"resume", GuardResume}, {"wrap", GuardWrap}});
  GuardLibrary(lua, "math", {{"random", Random}, {"randomseed", RandomSeed}});
  GuardLibrary(lua, "bit", {{"tohex", GuardToHex}});
  KeepEmergencyMessages(lua);
}

}  // namespace footfall::scripting
