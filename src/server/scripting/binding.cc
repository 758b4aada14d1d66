#include "server/scripting/binding.h"

#include <cstdlib>

#include "base/check.h"

namespace footfall::scripting {
namespace {

constexpr std::size_t kInstructionsPerKillCheck = 100'000;
constexpr std::size_t kLargeBlockBytes = std::size_t{16} << 10;

void KillHook(lua_State* lua, lua_Debug* /*event*/) {
  if (lua_gethookcount(lua) != kInstructionsPerPeriod) InstallKillHook(lua);
  CountInstructions(lua, kInstructionsPerPeriod);
}

// One instruction can build a huge string. The allocator may not raise an error, so it brings the
// hook forward.
void ChargeForBlock(Context& context, std::size_t bytes) {
  context.run.unchecked_instructions += bytes / kBytesPerInstruction;
  if (context.run.unchecked_instructions < kInstructionsPerKillCheck) return;
  lua_sethook(context.main_thread, KillHook, LUA_MASKCOUNT, 1);
}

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
  if (new_size >= kLargeBlockBytes) ChargeForBlock(context, new_size);
  void* moved = block == nullptr ? std::malloc(new_size) : std::realloc(block, new_size);
  if (moved != nullptr) context.memory_bytes = total;
  return moved;
}

}  // namespace

lua_State* NewState(Context& context) {
  lua_State* lua = lua_newstate(Reallocate, &context);
  FOOTFALL_CHECK(lua != nullptr);
  context.main_thread = lua;
  context.scratch.buffer().set_limit(context.memory_limit_bytes);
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

void CountInstructions(lua_State* lua, std::size_t count) {
  RunState& run = ContextOf(lua).run;
  run.unchecked_instructions += count;
  if (!run.killed && run.unchecked_instructions >= kInstructionsPerKillCheck) {
    run.unchecked_instructions = 0;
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
