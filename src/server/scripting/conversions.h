// Replies as Lua values and back, by Redis's rules.
//
//   reply            Lua value
//   integer          number, truncated on the way back
//   string           string
//   array            table, up to its first nil on the way back
//   status, error    {ok = text}, {err = text}
//   RESP2 null       false; in RESP2, true goes back as 1
//   RESP3 null       nil
//   boolean          boolean
//   other RESP3      {double = number}, {big_number = text}, {map = {key = value}},
//                    {set = {member = true}}, {verbatim_string = {format = "txt", string = text}}
#pragma once

#include <string_view>

#include <lua.hpp>

#include "formats/resp/writer.h"

namespace footfall::scripting {

// Consumes one reply from `bytes`, which a resp::Writer wrote, and pushes its value.
void PushReply(lua_State* lua, std::string_view& bytes);

// Pushes {[field] = text}.
void PushTagged(lua_State* lua, const char* field, std::string_view text);

// Writes the value on top of the stack as one reply, without running any of the script's code.
// Raises a memory error if the reply outgrows the memory limit.
void WriteValue(lua_State* lua, resp::Writer& reply);

}  // namespace footfall::scripting
