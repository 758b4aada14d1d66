// The parts from which the sandbox builds the globals.
#pragma once

#include <lua.hpp>

namespace footfall::scripting {

void PushRedisLibrary(lua_State* lua);

void PushJsonLibrary(lua_State* lua);
// Acts on the library on top of the stack.
void RestoreJsonSettings(lua_State* lua);

// In the global `string`, so that SCRIPT KILL can end a pattern that backtracks.
void ReplacePatternFunctions(lua_State* lua);

// Mends the functions among the globals that could crash the process, escape the sandbox or affect
// a later script, and those that Redis has changed.
void GuardStandardLibraries(lua_State* lua);

}  // namespace footfall::scripting
