// The sandbox's pattern functions against those of Lua itself.
#include <memory>
#include <random>

#include <lua.hpp>

#include "engine_fixture.h"

namespace footfall::scripting {
namespace {

// Describes what each function returns or raises for a text, a pattern, a replacement and a number.
constexpr std::string_view kDescribeMatches = R"(
    local text, pattern, replacement, number = unpack(ARGV)
    local lines = {}
    local function note(...)
      local values = {...}
      for i = 1, select('#', ...) do values[i] = type(values[i]) .. '=' .. tostring(values[i]) end
      lines[#lines + 1] = table.concat(values, ',')
      return select('#', ...) > 1 and ...
    end
    note(pcall(string.find, text, pattern))
    note(pcall(string.find, text, pattern, number))
    note(pcall(string.find, text, pattern, number, true))
    note(pcall(string.match, text, pattern))
    note(pcall(string.match, text, pattern, number))
    note(pcall(string.gsub, text, pattern, replacement))
    note(pcall(string.gsub, text, pattern, replacement, number))
    note(pcall(string.gsub, text, pattern, {a = 'A', b = false, ab = {}, [2] = 2.5}))
    note(pcall(string.gsub, text, pattern, note))
    note(pcall(string.gsub, text, pattern, true))
    local next_match = string.gmatch(text, pattern)
    while note(pcall(next_match)) do end
    return (string.format('%q', table.concat(lines, ';')):gsub('\n', 'n')))";

std::string InPlainLua(lua_State* lua, const Strings& arguments) {
  lua_settop(lua, 1);
  lua_newtable(lua);
  int size = 0;
  for (const std::string& argument : arguments) {
    lua_pushlstring(lua, argument.data(), argument.size());
    lua_rawseti(lua, -2, ++size);
  }
  lua_setglobal(lua, "ARGV");
  lua_pushvalue(lua, 1);
  lua_call(lua, 0, 1);
  return fmt::format("${} {}", lua_objlen(lua, -1), lua_tostring(lua, -1));
}

class PatternTest : public EngineFixture {
 protected:
  PatternTest() {
    luaL_openlibs(lua_.get());
    luaL_loadbuffer(lua_.get(), kDescribeMatches.data(), kDescribeMatches.size(), "@user_script");
  }

  void ExpectSameAsLua(const Strings& arguments) {
    EXPECT_EQ(Eval(kDescribeMatches, {}, {arguments.begin(), arguments.end()}),
              InPlainLua(lua_.get(), arguments))
        << ::testing::PrintToString(arguments);
  }

  const std::unique_ptr<lua_State, void (*)(lua_State*)> lua_{luaL_newstate(), lua_close};
};

TEST_F(PatternTest, RandomPatternsGiveLuasResultsAndErrors) {
  const std::string zero(1, '\0');
  const Strings bytes = {"a", "a", "a", "b", "b", "(", ")", "1", " ", "]", "-", "^", "\xe9", zero};
  const Strings items = {"a",      "a",        "b",    ".",    ".",   "*",    "+",    "-",
                         "?",      "(",        ")",    "()",   "(.)", "(a*)", "[",    "]",
                         "^",      "$",        "%",    "%a",   "%S",  "%z",   "%1",   "%2",
                         "%0",     "%b",       "%b()", "%baa", "%f",  "[ab]", "[^a]", "%f[%w]",
                         "%f[%z]", "[a-\xff]", "[]-]", zero};
  const Strings replacements = {"x", "%0", "%1", "%2", "%%", "%"};
  std::mt19937 random(1);
  const auto some = [&](const Strings& pieces, std::size_t most) {
    std::string text;
    for (std::size_t left = random() % (most + 1); left > 0; --left) {
      text += pieces[random() % pieces.size()];
    }
    return text;
  };
  for (int round = 0; round < 3000 && !HasFailure(); ++round) {
    ExpectSameAsLua({some(bytes, 8), some(items, 5), some(replacements, 2),
                     std::to_string(static_cast<int>(random() % 21) - 10)});
  }
}

TEST_F(PatternTest, EachClassHasLuasMembers) {
  std::string all_bytes;
  for (int byte = 0; byte < 256; ++byte) all_bytes += static_cast<char>(byte);
  for (char name = 'A'; name <= 'z'; ++name) {
    ExpectSameAsLua({all_bytes, fmt::format("[%{}]+", name), "", "1"});
  }
}

TEST_F(PatternTest, ThereMayBeAsManyCapturesAsInLua) {
  std::string pattern;
  for (int captures = 1; captures <= 33; ++captures) {
    ExpectSameAsLua({std::string(40, 'a'), pattern += "(a)", "%9", "1"});
  }
}

}  // namespace
}  // namespace footfall::scripting
