// The functions of the string library that take patterns, on a matcher that can be killed.
#include <algorithm>
#include <cstring>
#include <optional>

#include "server/scripting/binding.h"
#include "server/scripting/libraries.h"
#include "server/scripting/pattern_matcher.h"

namespace footfall::scripting {
namespace {

std::string_view CheckString(lua_State* lua, int index) {
  luaL_checkstring(lua, index);
  return ToString(lua, index);
}

bool TakeAnchor(std::string_view& pattern) {
  const bool anchored = pattern.starts_with('^');
  if (anchored) pattern.remove_prefix(1);
  return anchored;
}

// The offset that argument 3 gives. It counts from 1, or back from the end.
std::size_t StartOffset(lua_State* lua, std::string_view text) {
  const lua_Integer size = std::ssize(text);
  const lua_Integer position = luaL_optinteger(lua, 3, 1);
  return std::clamp<lua_Integer>(position < 0 ? size + position : position - 1, 0, size);
}

// Tries each start from `first` to `last`.
bool Search(PatternMatcher& matcher, std::size_t first, std::size_t last) {
  for (std::size_t start = first; start <= last; ++start) {
    if (matcher.MatchAt(start)) return true;
  }
  return false;
}

int PushNoMatch(lua_State* lua) {
  lua_pushnil(lua);
  return 1;
}

int PushBounds(lua_State* lua, std::string_view text, std::string_view part) {
  const lua_Integer offset = part.data() - text.data();
  lua_pushinteger(lua, offset + 1);
  lua_pushinteger(lua, offset + std::ssize(part));
  return 2;
}

// memmem takes linear time, where Lua's own search may take the product of the lengths.
int FindPlain(lua_State* lua, std::string_view text, std::size_t start, std::string_view wanted) {
  const auto* found = static_cast<const char*>(
      memmem(text.data() + start, text.size() - start, wanted.data(), wanted.size()));
  const std::size_t searched = (found == nullptr ? text.size() : found - text.data()) - start;
  CountInstructions(lua, (searched + wanted.size()) / kBytesPerInstruction);
  return found == nullptr ? PushNoMatch(lua) : PushBounds(lua, text, {found, wanted.size()});
}

// string.find(text, pattern [, start [, plain]])
int StringFind(lua_State* lua) {
  const std::string_view text = CheckString(lua, 1);
  std::string_view pattern = CheckString(lua, 2);
  const std::size_t start = StartOffset(lua, text);
  if (lua_toboolean(lua, 4) || ToText(lua, 2).find_first_of("^$.%[(?*+-") == pattern.npos) {
    return FindPlain(lua, text, start, pattern);
  }
  const bool anchored = TakeAnchor(pattern);
  PatternMatcher matcher(lua, text, pattern);
  if (!Search(matcher, start, anchored ? start : text.size())) return PushNoMatch(lua);
  const int bounds = PushBounds(lua, text, matcher.matched());
  return bounds + (matcher.capture_count() > 0 ? matcher.PushCaptures() : 0);
}

// string.match(text, pattern [, start])
int StringMatch(lua_State* lua) {
  const std::string_view text = CheckString(lua, 1);
  std::string_view pattern = CheckString(lua, 2);
  const std::size_t start = StartOffset(lua, text);
  const bool anchored = TakeAnchor(pattern);
  PatternMatcher matcher(lua, text, pattern);
  if (!Search(matcher, start, anchored ? start : text.size())) return PushNoMatch(lua);
  return matcher.PushCaptures();
}

// Its upvalues are the text, the pattern, and the offset at which to go on.
int NextMatch(lua_State* lua) {
  constexpr int kOffsetIndex = lua_upvalueindex(3);
  const std::string_view text = ToString(lua, lua_upvalueindex(1));
  PatternMatcher matcher(lua, text, ToString(lua, lua_upvalueindex(2)));
  if (!Search(matcher, lua_tointeger(lua, kOffsetIndex), text.size())) return 0;
  const std::string_view matched = matcher.matched();
  const lua_Integer start = matched.data() - text.data();
  lua_pushinteger(lua, start + std::max<lua_Integer>(std::ssize(matched), 1));
  lua_replace(lua, kOffsetIndex);
  return matcher.PushCaptures();
}

// string.gmatch(text, pattern)
int StringGmatch(lua_State* lua) {
  CheckString(lua, 1);
  CheckString(lua, 2);
  lua_settop(lua, 2);
  lua_pushinteger(lua, 0);
  lua_pushcclosure(lua, NextMatch, 3);
  return 1;
}

constexpr int kReplacementIndex = 3;

// In the replacement, %0 is the match, %1 to %9 are its captures, and % escapes anything else.
void AddExpansion(lua_State* lua, const PatternMatcher& matcher, luaL_Buffer& result) {
  const std::string_view replacement = ToString(lua, kReplacementIndex);
  CountInstructions(lua, replacement.size());
  for (std::size_t i = 0; i < replacement.size(); ++i) {
    char c = replacement[i];
    const bool escaped = c == '%';
    if (escaped) c = ++i < replacement.size() ? replacement[i] : '\0';
    if (escaped && c >= '0' && c <= '9') {
      c == '0' ? PushString(lua, matcher.matched()) : matcher.PushCapture(c - '1');
      luaL_addvalue(&result);
    } else {
      luaL_addchar(&result, c);
    }
  }
}

void AddReplacement(lua_State* lua, const PatternMatcher& matcher, luaL_Buffer& result) {
  if (lua_isstring(lua, kReplacementIndex)) return AddExpansion(lua, matcher, result);
  if (lua_istable(lua, kReplacementIndex)) {
    matcher.PushCapture(0);
    lua_gettable(lua, kReplacementIndex);
  } else {
    lua_pushvalue(lua, kReplacementIndex);
    lua_call(lua, matcher.PushCaptures(), 1);
  }
  if (!lua_toboolean(lua, -1)) {
    lua_pop(lua, 1);
    PushString(lua, matcher.matched());
  }
  if (!lua_isstring(lua, -1)) {
    luaL_error(lua, "invalid replacement value (a %s)", luaL_typename(lua, -1));
  }
  luaL_addvalue(&result);
}

// string.gsub(text, pattern, replacement [, most])
int StringGsub(lua_State* lua) {
  const std::string_view text = CheckString(lua, 1);
  std::string_view pattern = CheckString(lua, 2);
  const int most = luaL_optint(lua, 4, std::ssize(text) + 1);
  luaL_argcheck(lua,
                lua_isstring(lua, kReplacementIndex) || lua_istable(lua, kReplacementIndex) ||
                    lua_isfunction(lua, kReplacementIndex),
                kReplacementIndex, "string/function/table expected");
  const std::size_t last_start = TakeAnchor(pattern) ? 0 : text.size();
  PatternMatcher matcher(lua, text, pattern);

  luaL_Buffer result;
  luaL_buffinit(lua, &result);
  int count = 0;
  std::size_t copied = 0;
  for (std::size_t from = 0; count < most && Search(matcher, from, last_start); ++count) {
    const std::string_view matched = matcher.matched();
    const std::size_t start = matched.data() - text.data();
    luaL_addlstring(&result, text.data() + copied, start - copied);
    AddReplacement(lua, matcher, result);
    copied = start + matched.size();
    from = std::max(copied, start + 1);
  }
  luaL_addlstring(&result, text.data() + copied, text.size() - copied);
  luaL_pushresult(&result);
  lua_pushinteger(lua, count);
  return 2;
}

constexpr luaL_Reg kPatternFunctions[] = {
    {"find", StringFind}, {"gfind", StringGmatch}, {"gmatch", StringGmatch},
    {"gsub", StringGsub}, {"match", StringMatch},  {nullptr, nullptr},
};

}  // namespace

void ReplacePatternFunctions(lua_State* lua) {
  lua_getglobal(lua, "string");
  luaL_register(lua, nullptr, kPatternFunctions);
  lua_pop(lua, 1);
}

}  // namespace footfall::scripting
