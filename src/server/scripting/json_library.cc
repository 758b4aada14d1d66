// cjson keeps its buffers outside Lua's heap, counts their sizes in an int (CVE-2022-24834), ends
// the process if it cannot grow them, and leaks them if Lua runs out of memory. So a call goes
// ahead only if its worst case fits within the memory limit, and then cannot fail for memory.
#include <algorithm>

#include "server/scripting/binding.h"
#include "server/scripting/libraries.h"

extern "C" int luaopen_cjson(lua_State* lua);

namespace footfall::scripting {
namespace {

constexpr const char* kJsonSettings[] = {
    "decode_invalid_numbers", "decode_max_depth",        "encode_invalid_numbers",
    "encode_max_depth",       "encode_number_precision", "encode_sparse_array",
};

// Calls the setting `name` of a library, which pushes its `results` current values.
void PushSetting(lua_State* lua, int library, const char* name, int results) {
  lua_getfield(lua, library, name);
  lua_call(lua, 0, results);
}

// Raises an error unless a value's JSON is sure to fit in memory. A table may occur many times in
// a value, so the text can be vastly larger than the value.
class EncodingCheck {
 public:
  EncodingCheck(lua_State* lua, int settings) : lua_(lua) {
    PushSetting(lua, settings, "encode_max_depth", 1);
    PushSetting(lua, settings, "encode_sparse_array", 3);
    max_depth_ = lua_tointeger(lua, -4);
    sparse_ratio_ = lua_tonumber(lua, -2);
    safe_array_size_ = lua_tonumber(lua, -1);
    lua_pop(lua, 4);
  }

  void AddValue(int index, int depth) {
    constexpr double kScalarBytes = 24;
    bytes_ += kScalarBytes;
    if (lua_type(lua_, index) == LUA_TSTRING) AddString(ToString(lua_, index));
    if (lua_istable(lua_, index)) AddTable(index, depth + 1);
    RequireMemory(lua_, bytes_);
  }

 private:
  void AddString(std::string_view text) {
    const auto is_escaped = [](unsigned char c) {
      return c < ' ' || c == '"' || c == '/' || c == '\\' || c == 127;
    };
    bytes_ += static_cast<double>(text.size() + 5 * std::ranges::count_if(text, is_escaped));
  }

  void AddTable(int table, int depth) {
    if (depth > max_depth_ || lua_checkstack(lua_, 4) == 0) {
      luaL_error(lua_, "Cannot serialise, excessive nesting (%d)", depth);
    }
    double items = 0;
    double last_index = 0;
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0; lua_pop(lua_, 1), ++items) {
      if (lua_type(lua_, -2) == LUA_TNUMBER) {
        last_index = std::max(last_index, lua_tonumber(lua_, -2));
      } else if (lua_type(lua_, -2) == LUA_TSTRING) {
        AddString(ToString(lua_, -2));
      }
      AddValue(lua_gettop(lua_), depth);
    }
    // Each hole in an array is written as "null,", unless the array counts as too sparse.
    if (sparse_ratio_ > 0) {
      last_index = std::min(last_index, std::max(items * sparse_ratio_, safe_array_size_));
    }
    constexpr double kKeyBytes = 24;
    bytes_ += kKeyBytes * items + 5 * std::max(last_index - items, 0.0);
  }

  lua_State* lua_;
  lua_Integer max_depth_;
  double sparse_ratio_;
  double safe_array_size_;
  double bytes_ = 0;
};

int GuardEncode(lua_State* lua) {
  if (lua_gettop(lua) == 1) EncodingCheck(lua, kGuardedLibraryIndex).AddValue(1, 0);
  const MemoryLimitLift lift(ContextOf(lua));
  return CallGuarded(lua);
}

int GuardDecode(lua_State* lua) {
  // Each of these marks costs at most a table or a string's header, and a slot in a growing table.
  constexpr std::size_t kBytesPerMark = 96;
  const auto is_mark = [](char c) { return c == '[' || c == '{' || c == ',' || c == ':'; };
  const std::string_view text = ToString(lua, 1);
  const std::size_t marks = std::ranges::count_if(text, is_mark);
  RequireMemory(lua, static_cast<double>(text.size() + kBytesPerMark * marks));
  const MemoryLimitLift lift(ContextOf(lua));
  return CallGuarded(lua);
}

int GuardSetting(lua_State* lua) {
  if (lua_gettop(lua) > 0) ContextOf(lua).run.changed_settings = true;
  return CallGuarded(lua);
}

// A kept buffer would escape the memory limit, so this setting is accepted and has no effect.
int IgnoreKeepBuffer(lua_State* lua) {
  lua_pushboolean(lua, lua_isnoneornil(lua, 1) || lua_toboolean(lua, 1));
  return 1;
}

void PushCopy(lua_State* lua, int table) {
  lua_newtable(lua);
  for (lua_pushnil(lua); lua_next(lua, table) != 0;) {
    lua_pushvalue(lua, -2);
    lua_insert(lua, -2);
    lua_rawset(lua, -4);
  }
}

int NewJsonLibrary(lua_State* lua) {
  lua_settop(lua, 0);
  luaopen_cjson(lua);
  lua_getfield(lua, -1, "encode_keep_buffer");
  lua_pushboolean(lua, false);
  lua_call(lua, 1, 0);

  Guard(lua, "new", NewJsonLibrary);
  Guard(lua, "encode", GuardEncode);
  Guard(lua, "decode", GuardDecode);
  Guard(lua, "encode_keep_buffer", IgnoreKeepBuffer);
  for (const char* name : kJsonSettings) Guard(lua, name, GuardSetting);
  // GuardEncode trusts this table, and scripts may change what cjson.new() gives them.
  PushCopy(lua, lua_gettop(lua));
  return 1;
}

}  // namespace

void PushJsonLibrary(lua_State* lua) {
  lua_pushcfunction(lua, NewJsonLibrary);
  lua_call(lua, 0, 1);
}

void RestoreJsonSettings(lua_State* lua) {
  const int library = lua_gettop(lua);
  PushJsonLibrary(lua);  // A new one has the defaults.
  for (const char* name : kJsonSettings) {
    lua_getfield(lua, library, name);
    PushSetting(lua, library + 1, name, LUA_MULTRET);
    lua_call(lua, lua_gettop(lua) - (library + 2), 0);
  }
  lua_pop(lua, 1);
}

}  // namespace footfall::scripting
