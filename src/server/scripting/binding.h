// What the functions that scripts call have in common.
//
// Lua raises its errors as C++ exceptions: any call that allocates may throw, destructors run, and
// no binding may `catch (...)`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include <lua.hpp>

#include "formats/resp/writer.h"
#include "server/scripting/host.h"
#include "server/scripting/script.h"

namespace footfall::scripting {

// POSIX's rand48, with which a seed gives the same numbers as in Redis.
using Rand48 = std::linear_congruential_engine<std::uint64_t, 0x5DEECE66D, 11, 1ULL << 48>;

// Each coroutine counts its own instructions, so it reports short periods to one common count.
inline constexpr int kInstructionsPerPeriod = 1000;
// The rate at which a script is charged for work on long strings.
inline constexpr std::size_t kBytesPerInstruction = 16;

// What starts afresh with each run of a script.
struct RunState {
  Host* host = nullptr;
  resp::Protocol protocol = resp::Protocol::kResp2;  // As chosen by redis.setresp.
  std::size_t unchecked_instructions = 0;            // Since the host was last asked.
  bool killed = false;
  bool changed_settings = false;  // Those of the collector or of cjson.
  std::optional<Rand48> seeded_random;
};

// The C++ side of one Lua state and its coroutines.
struct Context {
  const std::size_t memory_limit_bytes;
  const KeyArgumentsOf& key_arguments_of;
  lua_State* main_thread = nullptr;
  std::size_t memory_bytes = 0;
  bool memory_limit_lifted = false;
  Rand48 random{std::random_device()()};
  RunState run;
  std::string failure_location;  // Such as "@user_script:3".

  // Kept between uses for their capacity.
  std::vector<std::string_view> command;
  resp::Writer scratch;

  resp::Writer& EmptyScratch(resp::Protocol protocol) {
    scratch.Clear();
    scratch.set_protocol(protocol);
    return scratch;
  }
};

// A state whose heap is bounded by `context`, which must outlive it.
lua_State* NewState(Context& context);

inline Context& ContextOf(lua_State* lua) {
  void* context = nullptr;
  lua_getallocf(lua, &context);
  return *static_cast<Context*>(context);
}

// While it exists, allocations succeed: for code of bounded appetite that cannot handle a failure.
class MemoryLimitLift {
 public:
  explicit MemoryLimitLift(Context& context) : context_(context) {
    context_.memory_limit_lifted = true;
  }
  MemoryLimitLift(const MemoryLimitLift&) = delete;
  ~MemoryLimitLift() { context_.memory_limit_lifted = false; }

 private:
  Context& context_;
};

// Raises Lua's own memory error: the one error for which it runs no xpcall handler.
[[noreturn]] void RaiseMemoryError(lua_State* lua);
// Raises it unless the heap has room for `bytes` more.
void RequireMemory(lua_State* lua, double bytes);

void InstallKillHook(lua_State* lua);
// Charges the script for instructions, or for work in a function that the hook cannot see, and now
// and then asks the host about it. Does not return if the script has been killed.
void CountInstructions(lua_State* lua, std::size_t count);
// Does not return if the script has been killed.
void StopIfKilled(lua_State* lua);

// Sets the context's failure_location to the first Lua function from `level` calls up the stack.
void NoteFailureLocation(lua_State* lua, int level);

inline void PushString(lua_State* lua, std::string_view bytes) {
  lua_pushlstring(lua, bytes.data(), bytes.size());
}

// Empty unless the value is a string or a number, which it turns into a string in place.
inline std::string_view ToString(lua_State* lua, int index) {
  std::size_t size = 0;
  const char* data = lua_tolstring(lua, index, &size);
  return {data, size};
}

// The same, up to the first zero byte, which is where Redis ends statuses and errors.
inline std::string_view ToText(lua_State* lua, int index) {
  const std::string_view bytes = ToString(lua, index);
  return bytes.substr(0, bytes.find('\0'));
}

// Pushes `table[name]`, without metamethods. `table` is a positive index.
inline void PushRawField(lua_State* lua, int table, std::string_view name) {
  PushString(lua, name);
  lua_rawget(lua, table);
}

// Replaces the C function on top of the stack with `guard`. The guard gets the original's upvalue,
// so CallGuarded can run the original in the guard's own frame, and errors name the same function
// and line as they would without it.
void GuardFunction(lua_State* lua, lua_CFunction guard);
// The same for a function in the library on top of the stack.
void Guard(lua_State* lua, const char* name, lua_CFunction guard);

// For use in a guard.
inline constexpr int kGuardedUpvalueIndex = lua_upvalueindex(1);
inline constexpr int kGuardedLibraryIndex = lua_upvalueindex(3);  // What lay below the function.
inline int CallGuarded(lua_State* lua) { return lua_tocfunction(lua, lua_upvalueindex(2))(lua); }

}  // namespace footfall::scripting
