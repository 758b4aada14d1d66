#include "engine_fixture.h"

namespace footfall::scripting {
namespace {

using LimitsTest = EngineFixture;

TEST_F(LimitsTest, AsksTheHostAboutEveryHundredThousandInstructions) {
  Eval("for i = 1, 1050000 do end");
  EXPECT_EQ(host_.checks, 10);
}

TEST_F(LimitsTest, NoScriptSurvivesAKill) {
  const std::string spin = "local function spin() while true do end end ";
  for (const char* source : {
           "spin()",
           "while true do pcall(spin) end",
           "while true do xpcall(spin, spin) end",
           "xpcall(error, spin) spin()",
           "while true do coroutine.resume(coroutine.create(spin)) end",
           "while true do pcall(coroutine.wrap(function() xpcall(spin, spin) end)) end",
           "coroutine.resume(coroutine.create(spin)) return 1",
           "coroutine.resume(coroutine.create(spin)) redis.pcall('x')",
           "local function f(n) for i = 1, n do coroutine.wrap(f)(n - 1) end end f(40)",
           "table.sort({1, 2}, spin)",
           "load(spin) spin()",
           "string.find(('a'):rep(50), ('a?'):rep(50) .. ('a'):rep(50) .. 'b')",
           "pcall(string.match, ('a'):rep(50), ('.-'):rep(50) .. 'b') return 1",
           "for _ in ('a'):rep(50):gmatch(('a*'):rep(50) .. 'b') do end",
           "coroutine.wrap(function() ('('):rep(1e5):gsub('%b()', '') end)()",
       }) {
    host_.checks = 0;
    host_.kill_at_check = 2;
    EXPECT_THAT(Eval(spin + source),
                ::testing::MatchesRegex(R"(-ERR Script killed by user with SCRIPT KILL\.\.\. )"
                                        R"(script: [0-9a-f]{40}, on @user_script:1\.)"))
        << source;
    EXPECT_EQ(host_.checks, 2) << source;
    EXPECT_EQ(Eval("for i = 1, 5000 do end return 1"), ":1");
  }
  EXPECT_TRUE(host_.calls.empty());
}

TEST_F(LimitsTest, AsksTheHostSoonerWhenFewInstructionsDoMuchWork) {
  const std::string setup = "local big, far = ARGV[1], {1} ";
  const std::string big(400'000, 'a');
  for (const char* work : {
           "local _ = big .. i",
           "big:find('b', 1, true)",
           "redis.sha1hex(big)",
           "table.insert(far, -25000, nil)",
           "for _ = 1, 25 do redis.call('x') end",
       }) {
    host_.checks = 0;
    EXPECT_EQ(Eval(setup + "for i = 1, 20 do " + work + " end return 1", {}, {big}), ":1") << work;
    EXPECT_GE(host_.checks, 4) << work;
  }
}

TEST_F(LimitsTest, ACommandsReplyIsStoppedAtTheMemoryLimit) {
  std::size_t capacity = 0;
  host_.answer = [&](resp::Writer& reply) {
    const std::string value(1 << 20, 'x');
    reply.Array(100'000);
    for (int i = 0; i < 100'000; ++i) reply.Bulk(value);
    capacity = reply.buffer().capacity();
  };
  EXPECT_THAT(Eval("redis.call('x')"), StartsWith("-ERR Script needs more than 8388608 bytes"));
  EXPECT_LT(capacity, 2 * kLimitBytes);
  EXPECT_EQ(Eval("return {1}"), "*1 :1");
}

TEST_F(LimitsTest, TablesAreNotShiftedByBillionsOfPlaces) {
  // Keys that double, in a table that is never resized, lead Lua's search for the length astray.
  std::string scattered = "local t = {[1] = 1";
  for (int power = 1; power < 30; ++power) scattered += fmt::format(", [2^{}] = 1", power);
  scattered += "} ";
  ASSERT_EQ(Eval(scattered + "return #t"), ":536870912");
  for (const char* call :
       {"table.insert({}, -2^31, 1)", "table.insert(t, 1, 1)", "table.remove(t, 1)"}) {
    EXPECT_THAT(Eval(scattered + call), HasSubstr("too many elements to move")) << call;
  }
  EXPECT_EQ(Eval("local t = {1, 2} table.insert(t, 1, 0) table.remove(t, 2) return t"), "*2 :0 :2");
}

TEST_F(LimitsTest, RunningOutOfMemoryLeavesAllOfItForTheNextScript) {
  host_.answer = [](resp::Writer& reply) { reply.Bulk(std::string(kLimitBytes, 'x')); };
  const std::string setup = R"(local big, tree = string.rep('\1', 2^20), {}
      for i = 1, 100 do tree = {tree, tree} end )";
  for (const char* source : {
           "local t = {} while true do t = {t} end",
           "while true do big = big .. big end",
           "string.rep(big, 2^31 - 1)",
           "table.concat({big, big, big, big, big, big, big, big, big})",
           "big:gsub('.', big)",
           "redis.pcall('x')",
           "return tree",
           "return {big, big, big, big, big, big, big, big, big, big}",
           "cjson.encode(tree)",
           "cjson.encode({big, big})",
           "cjson.encode_sparse_array(false, 0) cjson.encode({[2^31 - 1] = 1})",
           "cjson.encode_sparse_array(false, 2, 2^31 - 1) cjson.encode({[2^30] = 1})",
           R"(local json = cjson.new() json.encode_sparse_array(false, 0)
              json.encode_sparse_array = cjson.encode_sparse_array json.encode({[2^30] = 1}))",
           "cjson.decode('[' .. string.rep('[],', 2^18) .. '0]')",
       }) {
    EXPECT_THAT(Eval(setup + source), StartsWith("-ERR Script needs more than 8388608 bytes"))
        << source;
    EXPECT_EQ(Eval("return #string.rep('x', 2^21)"), ":2097152");
  }
}

TEST_F(LimitsTest, ACoroutineMayBeResumedWithNoMemoryLeft) {
  const std::string setup = R"(collectgarbage('stop')
      local thread, wrapped = coroutine.create(function() end), coroutine.wrap(function() end)
      local function fill() while true do local garbage = {} end end
      select(1, unpack({}, 1, 5000)) )";
  for (const char* source : {
           "pcall(fill) coroutine.resume(thread, unpack(KEYS, 1, 5000))",
           "pcall(fill) wrapped(unpack(KEYS, 1, 5000))",
       }) {
    EXPECT_THAT(Eval(setup + source), StartsWith("-ERR Script needs more than")) << source;
  }
}

TEST_F(LimitsTest, OversizedArgumentsAndSourcesAreErrors) {
  const std::string huge(kLimitBytes, '=');
  EXPECT_THAT(Eval("return 1", {}, {huge}), StartsWith("-ERR Script needs more than"));
  EXPECT_THAT(Eval("return [" + huge + "[x]]"), HasSubstr("not enough memory"));
  EXPECT_EQ(Eval("return #ARGV"), ":0");
}

TEST_F(LimitsTest, SparseArraysStillEncodeAsObjects) {
  EXPECT_EQ(Eval("cjson.encode_sparse_array(true) return cjson.encode({[20261107] = 5})"),
            "$14 {\"20261107\":5}");
}

TEST_F(LimitsTest, DeepRecursionIsAnError) {
  const std::pair<const char*, const char*> cases[] = {
      {"local function f() return 1 + f() end f()", "stack overflow"},
      {"local function f() string.gsub('a', 'a', f) end f()", "stack overflow"},
      {"local function f() coroutine.wrap(f)() end f()", "stack overflow"},
      {"assert(loadstring('return ' .. string.rep('(', 1e5)))", "too many syntax levels"},
      {"string.find(string.rep('a', 5e5), string.rep('a?', 5e5))", "pattern too complex"},
      {"('b'):gsub(string.rep('a*', 5e5), '')", "pattern too complex"},
      {"local t = {} t[1] = t cjson.encode(t)", "excessive nesting (1001)"},
      {"local t = {} t[1] = t cjson.encode_max_depth(1e9) cjson.encode(t)", "excessive nesting"},
      {"cjson.decode_max_depth(1e9) cjson.decode(string.rep('[', 5e4))", "too many nested"},
      {"local t = {} t[1] = t return t", "*1 *1 -ERR reached lua stack limit"},
      {"local t = {} t.map = {t} return t", ":1 -ERR reached lua stack limit"},
  };
  for (const auto& [source, error] : cases) EXPECT_THAT(Eval(source), HasSubstr(error)) << source;
  EXPECT_EQ(Eval("return #string.match(string.rep('a', 5000), string.rep('a?', 5000))"), ":5000");
}

TEST_F(LimitsTest, ExtremeIntegersDoNotOverflowTheLibraries) {
  for (const char* range : {"0, 2^31 - 1", "-2, 2^31 - 1", "-2^31, 2^31 - 1", "-2^31, -2"}) {
    EXPECT_THAT(Eval(fmt::format("unpack({{}}, {})", range)), HasSubstr("too many results"));
  }
  EXPECT_EQ(Eval("return {unpack({1}, 2^31 - 1, 2^31 - 1)}"), "*0");
  EXPECT_EQ(Eval("return bit.tohex(65535, -2^31)"), "$8 0000FFFF");
  EXPECT_EQ(Eval("return #bit.tohex(65535, 2^31)"), ":8");
  EXPECT_EQ(Eval("return string.rep('', 2^31 - 1)"), "$0 ");
}

}  // namespace
}  // namespace footfall::scripting
