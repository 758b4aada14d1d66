#include "scripting/binding.h"

#include <cstdlib>

#include "base/check.h"

namespace footfall::scripting {
namespace {

// Each coroutine counts its own instructions, so it reports short periods to one common count.
constexpr int kInstructionsPerPeriod = 1000;
constexpr int kPeriodsPerKillCheck = 100;

void* Reallocate(void* context_pointer, void* block, std::size_t old_size, std::size_t new_size) {
  Context& context = *static_cast<Context*>(context_pointer);
  const std::size_t total = context.memory_bytes - old_size + new_size;
  if (new_size == 0) {
    std::free(block);
    context.memory_bytes = total;
    return nullptr;
  }
  if (total > context.memory_limit_bytes && new_size > old_size && !context.memory_limit_lifted) {
    return nullptr;
  }
  void* moved = block == nullptr ? std::malloc(new_size) : std::realloc(block, new_size);
  if (moved != nullptr) context.memory_bytes = total;
  return moved;
}

void KillHook(lua_State* lua, lua_Debug* /*event*/) { CountInstructions(lua); }

}  // namespace

lua_State* NewState(Context& context) {
  lua_State* lua = lua_newstate(Reallocate, &context);
  FOOTFALL_CHECK(lua != nullptr);
  lua_atpanic(lua, [](lua_State*) -> int {
    CheckFailed("Lua raises errors only in protected calls", __FILE__, __LINE__);
  });
  return lua;
}

void RaiseMemoryError(lua_State* lua) {
  lua_newuserdata(lua, ContextOf(lua).memory_limit_bytes);
  CheckFailed("an allocation past the limit fails", __FILE__, __LINE__);
}

void RequireMemory(lua_State* lua, double bytes) {
  const Context& context = ContextOf(lua);
  const double total = static_cast<double>(context.memory_bytes) + bytes;
  if (total > static_cast<double>(context.memory_limit_bytes)) RaiseMemoryError(lua);
}

void InstallKillHook(lua_State* lua) {
  lua_sethook(lua, KillHook, LUA_MASKCOUNT, kInstructionsPerPeriod);
}

void CountInstructions(lua_State* lua) {
  RunState& run = ContextOf(lua).run;
  if (!run.killed && ++run.unchecked_periods == kPeriodsPerKillCheck) {
    run.unchecked_periods = 0;
    run.killed = !run.host->KeepRunning();
    if (run.killed) NoteFailureLocation(lua, 0);
  }
  StopIfKilled(lua);
}

void StopIfKilled(lua_State* lua) {
  if (!ContextOf(lua).run.killed) return;
  // From now on every instruction fails, so a pcall that catches the error gains nothing.
  lua_sethook(lua, KillHook, LUA_MASKCOUNT, 1);
  // An ordinary error would run the script's xpcall handler inside the hook, where hooks are off.
  RaiseMemoryError(lua);
}

void NoteFailureLocation(lua_State* lua, int level) {
  lua_Debug frame;
  if (lua_getstack(lua, level, &frame) == 0) return;
  lua_getinfo(lua, "Sl", &frame);
  if (std::string_view(frame.what) == "C") return NoteFailureLocation(lua, level + 1);
  ContextOf(lua).failure_location = fmt::format("{}:{}", frame.source, frame.currentline);
}

void GuardFunction(lua_State* lua, lua_CFunction guard) {
  FOOTFALL_CHECK(lua_iscfunction(lua, -1));
  if (lua_getupvalue(lua, -1, 1) == nullptr) lua_pushnil(lua);
  lua_insert(lua, -2);
  lua_pushvalue(lua, -3);
  lua_pushcclosure(lua, guard, 3);
}

void Guard(lua_State* lua, const char* name, lua_CFunction guard) {
  lua_getfield(lua, -1, name);
  GuardFunction(lua, guard);
  lua_setfield(lua, -2, name);
}

}  // namespace footfall::scripting
