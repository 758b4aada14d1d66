#include "server/scripting/analysis.h"

#include <random>

#include "engine_fixture.h"

namespace footfall::scripting {
namespace {

using std::string_view_literals::operator""sv;

bool IsProvenWithoutCompiling(std::string_view source) {
  Script script;
  script.source = source;
  Analyse(script, FakeKeyArguments);
  return script.uses_only_declared_keys;
}

class AnalysisTest : public EngineFixture {
 protected:
  bool IsProven(std::string_view source) {
    const auto script = engine_.Load(source, Engine::Origin::kEval);
    EXPECT_TRUE(script.ok()) << source;
    return script.ok() && (*script)->uses_only_declared_keys;
  }

  // Runs a script, and tells whether a command got a key that was not declared.
  bool Strays(std::string_view source) {
    host_.calls.clear();
    Eval(source, {"k1", "k2"}, {"a1", "a2"});
    for (const Strings& call : host_.calls) {
      const std::optional<KeyArguments> keys = FakeKeyArguments(call[0]);
      if (!keys) return true;
      const int final = static_cast<int>(call.size()) - 1;
      const int last = keys->last < 0 ? final : std::min(keys->last, final);
      for (int i = keys->first; i > 0 && i <= last; i += keys->step) {
        if (call[i] != "k1" && call[i] != "k2") return true;
      }
    }
    return false;
  }
};

TEST_F(AnalysisTest, ProvesTheCommonForms) {
  for (const char* source : {
           "return 1",
           "#!lua flags=no-writes\nreturn redis.call('GET', KEYS[1])",
           "server.pcall(\"pfadd\", KEYS[1], unpack(ARGV)) redis.call('ping')",
           "for i = 1, #KEYS do redis.call('pfadd', KEYS[i], ARGV[i] .. 'x', tostring(i)) end",
           "for _, key in ipairs(KEYS) do redis.call('get', key) end",
           "return redis.call('pfcount', unpack(KEYS))",
           "return redis.call('pfcount', KEYS[#KEYS], unpack(KEYS, 1, #KEYS - 1))",
           "local key = KEYS[1] if redis.call('get', key) == 1 then redis.call('get', key) end",
           "local a, id, b = KEYS[1], tonumber(ARGV[1]), KEYS[2]; redis.call('rename', a, b)",
           "redis.call('mset', KEYS[1], redis.call('get', KEYS[2]), KEYS[2], 'x')",
           "local function add(id) return redis.call('pfadd', KEYS[1], id) end add('x')",
           "-- redis.call('get', 'x')\nreturn --[=[ ]] _G ]=] 'KEYS = \\' load' .. [[redis]]",
           "local t = {} t.load = 1 return redis.error_reply('x')",
       }) {
    EXPECT_TRUE(IsProven(source)) << source;
    EXPECT_FALSE(Strays(source)) << source;
  }
}

TEST_F(AnalysisTest, ProvesNoScriptThatStrays) {
  for (const char* source : {
           "redis.call('flushall')",
           "redis.call('get', ARGV[1])",
           "redis.call('get', KEYS[1] .. ':x')",
           "redis.call('get', KEYS[9] or 'x')",
           "redis.call('get', KEYS[1]:upper())",
           "redis.call('get', #KEYS[1])",
           "redis.call('get', unpack(KEYS) .. 'x')",
           "redis.call('rename', KEYS[1], 'x')",
           "redis.call('pfcount', KEYS[1], unpack(ARGV))",
           "redis.call('mset', KEYS[1], unpack(ARGV))",
           "(function(...) redis.call('mset', KEYS[1], ...) end)(1, 2)",
           "redis.call('ping' and 'get', 'x')",
           "redis.call('\\103et', 'x')",
           "redis.call(unpack{'get', 'x'})",
           "redis.call 'flushall'",
           "redis['call']('get', 'x')",
           "pcall(server.call, 'get', 'x')",
           "local r = redis r.call('get', 'x')",
           "_G.redis.call('get', 'x')",
           "loadstring('redis.call(\"get\", \"x\")')()",
           "redis.call('ping', redis.call('get', 'x'))",
           "local _ = 'a' ..redis.call('get', 'x')",
           "local _ = '\\\\' redis.call('get', 'x') --'",
           "--[=\nredis.call('get', 'x') --]=]",
           "--\rredis.call('get', 'x')",
           "local _ = [=[]]]=] redis.call('get', 'x') --]]",
           "local _ = 1e-1 redis.call('get', 'x')",
           "local KEYS = ARGV redis.call('get', KEYS[1])",
           "(function(_, KEYS) redis.call('get', KEYS[1]) end)(1, ARGV)",
           "KEYS[1] = 'x' redis.call('get', KEYS[1])",
           "local t = {} KEYS[1], (t).a, t[1] = 'x', 1, 1 redis.call('get', KEYS[1])",
           "table.insert(KEYS, 'x') redis.call('get', KEYS[3])",
           "local function unpack() return 'x' end redis.call('get', unpack(KEYS))",
           "local t = {} t.unpack = table.insert t.unpack(KEYS, 'x') redis.call('get', KEYS[3])",
           "local _, t = ipairs(KEYS) t[1] = 'x' redis.call('get', KEYS[1])",
           "for i in ipairs(KEYS) do redis.call('get', i) end",
           "for i, _ in ipairs(KEYS) do redis.call('get', i) end",
           "local k = KEYS[1] .. 'x' redis.call('get', k)",
           "local k = KEYS[1] and 'x' redis.call('get', k)",
           "local k, j = 'x', KEYS[1] redis.call('get', k)",
           "local k = KEYS[1] k = 'x' redis.call('get', k)",
           "local k, j = KEYS[1] k, j = 'x', 1 redis.call('get', k)",
           "local k = KEYS[1] for k = 1, 1 do redis.call('get', k) end",
           "local k = KEYS[1] for _, k in ipairs(ARGV) do redis.call('get', k) end",
           "local k = KEYS[1] local function f(k) redis.call('get', k) end f('x')",
           "do local _VERSION = KEYS[1] end redis.call('get', _VERSION)",
           "local self, t = KEYS[1], {} function t:f() redis.call('get', self) end t.f('x')",
       }) {
    EXPECT_TRUE(Strays(source)) << source;
    EXPECT_FALSE(IsProven(source)) << source;
  }
}

TEST_F(AnalysisTest, ProvesNothingWithAZeroByte) {
  for (const std::string_view source : {"return 1\0--(\n1)"sv, "return 1\0function"sv}) {
    EXPECT_FALSE(IsProven(source));
  }
  EXPECT_EQ(Eval("return 1\0--(\n1)"sv), ":0");  // The first minus sign is part of the number.
  constexpr std::string_view kHidden = "return 1\0--redis.call('get','undeclared')"sv;
  EXPECT_TRUE(Strays(kHidden));
  EXPECT_FALSE(IsProven(kHidden));
}

TEST_F(AnalysisTest, ProvesNothingThatIsMalformed) {
  for (const char* source : {")", "(", "(]", "function", "function a b()", "local", "a.", "for 1",
                             "'a", "'a\\", "[[a", "--[=[a]]", "[[ [[ ]]", "caf\xe9", "a ~ b"}) {
    EXPECT_FALSE(IsProvenWithoutCompiling(source)) << source;
  }
}

TEST_F(AnalysisTest, TakesArbitraryBytes) {
  constexpr std::string_view kPieces[] = {"(",
                                          ")",
                                          "[",
                                          "]",
                                          "{",
                                          "}",
                                          "[[",
                                          "]]",
                                          "--",
                                          "\n",
                                          "'",
                                          "\\",
                                          ".",
                                          ":",
                                          ",",
                                          "=",
                                          "1",
                                          "e",
                                          "-",
                                          " a ",
                                          "\0"sv,
                                          "KEYS",
                                          "KEYS[1]",
                                          " local ",
                                          " function ",
                                          " for ",
                                          " in ",
                                          "unpack",
                                          "return ",
                                          "redis.call(",
                                          "redis.call('mset',",
                                          " redis.call('get','x') "};
  std::mt19937 random(1);
  int proven_and_compiled = 0;
  for (int round = 0; round < 50000; ++round) {
    std::string source;
    for (auto left = 1 + random() % 10; left > 0; --left) {
      const std::string byte(1, static_cast<char>(random()));
      source += random() % 16 == 0 ? byte : kPieces[random() % std::size(kPieces)];
    }
    if (!IsProvenWithoutCompiling(source)) continue;
    if (!engine_.Load(source, Engine::Origin::kEval).ok()) continue;
    ++proven_and_compiled;
    ASSERT_FALSE(Strays(source)) << source;
  }
  EXPECT_GT(proven_and_compiled, 100);
}

// A random script. In the forms below, @ stands for statements, $ for an expression and % for a
// name.
std::string RandomLua(std::mt19937& random, std::string_view form, int depth) {
  const std::vector<std::string_view> statements = {"local % = $;",
                                                    "local %, % = $, $ ",
                                                    "% = $ ",
                                                    "%, % = $, $ ",
                                                    "%[1] = $;",
                                                    "local a = KEYS[1] ",
                                                    "local b = KEYS[2] ",
                                                    "do @ end ",
                                                    "for %, % in ipairs(%) do @ end ",
                                                    "local function f(%) @ end f($) ",
                                                    "redis.call('get', $) ",
                                                    "redis.call('rename', $, $) ",
                                                    "redis.call('pfcount', $, $) ",
                                                    "redis.call('mset', $, $) ",
                                                    "--[[ @ ]] ",
                                                    "@ @"};
  const std::vector<std::string_view> expressions = {
      "KEYS[1]", "KEYS[2]", "a", "b", "%", "%[1]", "'x'", "unpack(%)", "$ .. $", "$ or $", "($)"};
  const std::vector<std::string_view> names = {"a", "a", "b", "b", "c", "KEYS", "ARGV", "unpack"};
  std::string text;
  for (const char c : form) {
    const auto* choices = c == '@' ? &statements : c == '$' ? &expressions : &names;
    if (c != '@' && c != '$' && c != '%') {
      text += c;
    } else {
      text += RandomLua(random, (*choices)[depth > 4 ? 0 : random() % choices->size()], depth + 1);
    }
  }
  return text;
}

TEST_F(AnalysisTest, ProvesNoRandomScriptThatStrays) {
  std::mt19937 random(1);
  int proven_with_calls = 0;
  for (int i = 0; i < 15000; ++i) {
    const std::string source = RandomLua(random, "local a, b = KEYS[1], $ @ @ @", 0);
    const auto script = engine_.Load(source, Engine::Origin::kEval);
    if (!script.ok() || !(*script)->uses_only_declared_keys) continue;
    ASSERT_FALSE(Strays(source)) << source;
    if (!host_.calls.empty()) ++proven_with_calls;
  }
  EXPECT_GT(proven_with_calls, 100);
}

}  // namespace
}  // namespace footfall::scripting
