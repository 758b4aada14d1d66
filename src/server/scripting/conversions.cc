#include "server/scripting/conversions.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <string>

#include "formats/resp/reader.h"
#include "server/scripting/binding.h"

namespace footfall::scripting {
namespace {

constexpr int kMaxReplyDepth = 1000;
constexpr int kSlotsPerLevel = 4;

// Replaces the value on top of the stack with {[field] = value}.
void Tag(lua_State* lua, const char* field) {
  lua_createtable(lua, 0, 1);
  lua_insert(lua, -2);
  lua_setfield(lua, -2, field);
}

void PushCollection(lua_State* lua, resp::Type type, int size, std::string_view& bytes) {
  luaL_checkstack(lua, kSlotsPerLevel, "reply is nested too deeply");
  const bool is_set = type == resp::Type::kSet;
  const bool is_array = !is_set && type != resp::Type::kMap;
  lua_createtable(lua, is_array ? size : 0, is_array ? 0 : size);
  for (int i = 1; i <= size; ++i) {
    is_array ? lua_pushinteger(lua, i) : PushReply(lua, bytes);
    is_set ? lua_pushboolean(lua, true) : PushReply(lua, bytes);
    lua_rawset(lua, -3);
  }
  if (!is_array) Tag(lua, is_set ? "set" : "map");
}

// Redis leaves what does not fit to the CPU, and x86-64 gives the lowest integer.
std::int64_t Truncate(double number) {
  return number >= -0x1p63 && number < 0x1p63 ? static_cast<std::int64_t>(number) : INT64_MIN;
}

void WriteScalar(lua_State* lua, int index, resp::Writer& reply) {
  switch (lua_type(lua, index)) {
    case LUA_TNUMBER:
      return reply.Integer(Truncate(lua_tonumber(lua, index)));
    case LUA_TSTRING:
      return reply.Bulk(ToString(lua, index));
    case LUA_TBOOLEAN: {
      const bool value = lua_toboolean(lua, index) != 0;
      if (ContextOf(lua).run.protocol == resp::Protocol::kResp3) return reply.Boolean(value);
      return value ? reply.Integer(1) : reply.Null();
    }
    default:
      return reply.Null();
  }
}

// Walks tables without creating Lua objects. The collector therefore cannot run, and take entries
// from a weak table after they have been counted.
class TableWriter {
 public:
  TableWriter(lua_State* lua, resp::Writer& reply)
      : lua_(lua), reply_(reply), first_name_(lua_gettop(lua) + 1) {
    for (const char* name : kFieldNames) lua_pushstring(lua, name);
  }

  void Write(int index, int depth) {
    if (reply_.buffer().overflowed()) RaiseMemoryError(lua_);
    if (!lua_istable(lua_, index)) return WriteScalar(lua_, index, reply_);
    if (depth == kMaxReplyDepth || lua_checkstack(lua_, kSlotsPerLevel) == 0) {
      return reply_.Error("ERR reached lua stack limit");
    }
    const int top = lua_gettop(lua_);
    WriteTable(index, depth + 1);
    lua_settop(lua_, top);
  }

 private:
  enum Field { kErr, kOk, kDouble, kBigNumber, kVerbatim, kFormat, kString, kMap, kSet };
  static constexpr const char* kFieldNames[] = {
      "err", "ok", "double", "big_number", "verbatim_string", "format", "string", "map", "set"};

  // Pushes the field if it has that type.
  bool PushField(int table, Field field, int type) {
    lua_pushvalue(lua_, first_name_ + field);
    lua_rawget(lua_, table);
    if (lua_type(lua_, -1) == type) return true;
    lua_pop(lua_, 1);
    return false;
  }

  void WriteTable(int table, int depth) {
    if (PushField(table, kErr, LUA_TSTRING)) {
      const std::string_view text = ToText(lua_, -1);
      return reply_.Error(text.substr(0, text.find_last_not_of("\r\n") + 1));
    }
    if (PushField(table, kOk, LUA_TSTRING)) return reply_.Simple(ToText(lua_, -1));
    if (PushField(table, kDouble, LUA_TNUMBER)) return reply_.Double(lua_tonumber(lua_, -1));
    if (PushField(table, kBigNumber, LUA_TSTRING)) return WriteBigNumber(ToString(lua_, -1));
    if (PushField(table, kVerbatim, LUA_TTABLE)) {
      const int parts = lua_gettop(lua_);
      if (PushField(parts, kFormat, LUA_TSTRING) && PushField(parts, kString, LUA_TSTRING)) {
        return reply_.Verbatim(ToString(lua_, -1), ToText(lua_, -2));
      }
      lua_settop(lua_, parts - 1);
    }
    if (PushField(table, kMap, LUA_TTABLE)) return WriteEntries(kMap, depth);
    if (PushField(table, kSet, LUA_TTABLE)) return WriteEntries(kSet, depth);
    WriteArray(table, depth);
  }

  void WriteBigNumber(std::string_view text) {
    std::string line(text);
    const auto is_line_break = [](char c) { return c == '\r' || c == '\n'; };
    std::ranges::replace_if(line, is_line_break, ' ');
    reply_.BigNumber(line);
  }

  // Writes the table on top of the stack as a map, or its keys as a set.
  void WriteEntries(Field kind, int depth) {
    const int table = lua_gettop(lua_);
    std::size_t size = 0;
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1)) ++size;
    kind == kMap ? reply_.Map(size) : reply_.Set(size);
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1)) {
      Write(table + 1, depth);
      if (kind == kMap) Write(table + 2, depth);
    }
  }

  void WriteArray(int table, int depth) {
    int size = 0;
    for (lua_rawgeti(lua_, table, 1); !lua_isnil(lua_, -1); lua_rawgeti(lua_, table, size + 1)) {
      lua_pop(lua_, 1);
      ++size;
    }
    reply_.Array(size);
    for (int i = 1; i <= size; ++i) {
      lua_pop(lua_, 1);
      lua_rawgeti(lua_, table, i);
      Write(lua_gettop(lua_), depth);
    }
  }

  lua_State* lua_;
  resp::Writer& reply_;
  const int first_name_;  // Where kFieldNames lie on the stack.
};

}  // namespace

void PushTagged(lua_State* lua, const char* field, std::string_view text) {
  PushString(lua, text);
  Tag(lua, field);
}

// Every command of a script comes here, and the calls would cost as much as the reading.
[[gnu::flatten]] void PushReply(lua_State* lua, std::string_view& bytes) {
  using enum resp::Type;
  const resp::Element element = resp::TakeElement(bytes);
  if (element.is_nil()) return lua_pushboolean(lua, false);
  const std::string_view text = element.text;
  switch (element.type) {
    case kInteger:
      return lua_pushnumber(lua, static_cast<double>(element.number));
    case kBulk:
      return PushString(lua, text);
    case kSimple:
      return PushTagged(lua, "ok", text);
    case kError:
      return PushTagged(lua, "err", text);
    case kNull:
      return lua_pushnil(lua);
    case kBoolean:
      return lua_pushboolean(lua, text == "t");
    case kBigNumber:
      return PushTagged(lua, "big_number", text);
    case kDouble: {
      double number = 0;
      std::from_chars(text.data(), text.data() + text.size(), number);
      lua_pushnumber(lua, number);
      return Tag(lua, "double");
    }
    case kVerbatim:
      PushTagged(lua, "format", text.substr(0, 3));
      PushString(lua, text.substr(4));
      lua_setfield(lua, -2, "string");
      return Tag(lua, "verbatim_string");
    default:
      return PushCollection(lua, element.type, static_cast<int>(element.number), bytes);
  }
}

void WriteValue(lua_State* lua, resp::Writer& reply) {
  if (!lua_istable(lua, -1)) return WriteScalar(lua, -1, reply);
  const int table = lua_gettop(lua);
  TableWriter(lua, reply).Write(table, 0);
  lua_settop(lua, table);
}

}  // namespace footfall::scripting
