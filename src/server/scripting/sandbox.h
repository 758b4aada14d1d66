// The globals that scripts see, none of which they can change.
//
// Lua 5.1 has no read-only tables. Scripts get empty stand-ins instead, whose metatables forward
// reads and refuse writes, and the functions that bypass metatables are taught about stand-ins.
#pragma once

#include <string_view>

#include <lua.hpp>

namespace footfall::scripting {

// Sets up a new state, and pushes the table that really holds its globals.
void OpenSandbox(lua_State* lua);

// Undoes a script's changes to the settings of the collector and of cjson.
void RestoreSettings(lua_State* lua);

// Compiles source text, never bytecode. Pushes the function, or else an error message.
bool LoadSource(lua_State* lua, std::string_view source, const char* chunk_name);

}  // namespace footfall::scripting
