#include "engine_fixture.h"

namespace footfall::scripting {
namespace {

using SandboxTest = EngineFixture;

TEST_F(SandboxTest, OffersOnlyTheListedGlobals) {
  const char* list = R"(local names = {}
      for name in pairs(_G[ARGV[1]]) do names[#names + 1] = name end
      table.sort(names)
      return {ok = table.concat(names, ' ')})";
  EXPECT_EQ(Eval(list, {}, {"_G"}),
            "+ARGV KEYS _G _VERSION assert bit cjson collectgarbage coroutine error gcinfo "
            "getmetatable ipairs load loadstring math next os pairs pcall rawequal rawget rawset "
            "redis select server setmetatable string table tonumber tostring type unpack xpcall");
  EXPECT_EQ(Eval(list, {}, {"os"}), "+clock");
  EXPECT_THAT(Eval("return io"), HasSubstr("attempted to access nonexistent global variable 'io'"));
}

TEST_F(SandboxTest, GlobalsAndLibrariesCannotBeChanged) {
  for (const char* source : {
           "x = 1",
           "redis = 1",
           "server = 1",
           "KEYS = 1",
           "local x x, ARGV = 1, 1",
           "function redis() end",
           "_G.type = 1",
           "redis.call = 1",
           "redis.new, redis.call = 1, 1",
           "redis['call'] = 1",
           "function server.call() end",
           "function redis:new() end",
           "local r = redis r.call = 1",
           "(redis).call = 1",
           "cjson.encode = 1",
           "rawset(_G, 'x', 1)",
           "rawset(redis, 'call', 1)",
           "setmetatable(_G, nil)",
           "setmetatable(bit, {})",
           "getmetatable(_G).__index = {}",
           "getmetatable('').__index = {}",
           "getmetatable('').__index.rep = 1",
           "rawget(_G, 'string').rep = 1",
           "select(2, pairs(math)).pi = 3",
           "table.foreach(_G, function(name, t) if name == 'os' then t.clock = 1 end end)",
           "table.insert(table, 1)",
           "table.remove(_G)",
           "table.sort(coroutine)",
           "loadstring('x = 1')()",
           "coroutine.wrap(function() x = 1 end)()",
       }) {
    EXPECT_THAT(Eval(source), HasSubstr("Attempt to modify a readonly table")) << source;
  }
}

TEST_F(SandboxTest, CodeThatLooksLikeACommentIsSandboxedToo) {
  using std::string_view_literals::operator""sv;
  EXPECT_THAT(Eval("local n=1\0--(rawset(redis,'X',7) and 1)\nreturn 1"sv),
              HasSubstr("Attempt to modify a readonly table"));
  EXPECT_EQ(Eval("return redis.X"), "$-1");
  EXPECT_EQ(Eval("local n=1\0--(rawset(ARGV,'x',7) and 1)\nreturn 1"sv), ":1");
  EXPECT_EQ(Eval("return ARGV['x']"), "$-1");
}

TEST_F(SandboxTest, LoadsSourceButNeverBytecode) {
  const std::string load_pieces = R"(local function load_pieces(...)
      local pieces = {...}
      return load(function() collectgarbage() return table.remove(pieces, 1) end)
    end )";
  EXPECT_EQ(Eval(load_pieces + "return load_pieces('return ', 4, '2')()"), ":42");
  EXPECT_EQ(Eval("return loadstring('return ...')(42)"), ":42");

  const auto refused = HasSubstr("unexpected symbol near 'char(27)'");
  EXPECT_THAT(Eval("\x1bLuaQ"), refused);
  EXPECT_THAT(Eval("assert(loadstring(string.dump(function() end)))"), refused);
  EXPECT_THAT(Eval(load_pieces + "assert(load_pieces(string.dump(function() end)))"), refused);
}

TEST_F(SandboxTest, AChunkKeepsItsNameThroughCollections) {
  EXPECT_THAT(Eval(R"(collectgarbage('setpause', 0) collectgarbage('setstepmul', 0)
                      local source = 'error("x")'
                      load(function() local s = source source = nil collectgarbage() return s end)())"),
              StartsWith("-ERR (load):1: x"));
}

TEST_F(SandboxTest, EachRunSeesOnlyItsOwnArguments) {
  const char* show = "return {#KEYS, #ARGV, KEYS[1] or '-', KEYS[2] or '-', ARGV.x or '-'}";
  const char* read = "return {#KEYS, #ARGV, KEYS[1] or '-', KEYS[2] or '-', ARGV['x'] or '-'}";
  for (const char* source : {read, show}) {
    EXPECT_EQ(Eval(source, {"a", "b"}, {"c"}), "*5 :2 :1 $1 a $1 b $1 -");
    EXPECT_EQ(Eval(source, {"d"}), "*5 :1 :0 $1 d $1 - $1 -");
    for (const char* meddler : {
             "KEYS[2] = 'z' ARGV['x'] = 'z'",
             "table.insert(KEYS, 'z')",
             "setmetatable(ARGV, {__index = function() return 'z' end})",
             "_G.ARGV.x = 'z'",
             "local _, t = ipairs(ARGV) t.x = 'z'",
             "local _ = #ARGV ^ setmetatable({}, {__pow = function(t) t.x = 'z' return t end})",
         }) {
      EXPECT_EQ(Eval(meddler, {"a"}), "$-1");
      EXPECT_EQ(Eval(source, {"e"}), "*5 :1 :0 $1 e $1 - $1 -") << meddler;
    }
  }
}

TEST_F(SandboxTest, SettingsEndWithTheScript) {
  const char* show = R"(return {cjson.encode({{1 / 3}}), cjson.decode('[[1]]'),
      (pcall(cjson.encode, {[100] = 1})), (pcall(cjson.encode, 0 / 0)),
      collectgarbage('setpause', 200), collectgarbage('setstepmul', 200)})";
  const std::string defaults = Eval(show);
  EXPECT_EQ(defaults, "*6 $20 [[0.33333333333333]] *1 *1 :1 $-1 $-1 :200 :200");
  EXPECT_THAT(Eval(R"(cjson.encode_number_precision(2) cjson.encode_sparse_array(true)
      cjson.encode_invalid_numbers('null') cjson.encode_max_depth(1) cjson.decode_max_depth(1)
      collectgarbage('setpause', 999) collectgarbage('setstepmul', 1)
      error(cjson.encode(1 / 3)))"),
              HasSubstr(" 0.33 script"));
  EXPECT_EQ(Eval(show), defaults);
}

TEST_F(SandboxTest, AStoppedCollectorRestartsForTheNextScript) {
  Eval("collectgarbage('stop')");
  EXPECT_EQ(Eval("for i = 1, 200000 do local garbage = {i} end return 1"), ":1");
}

TEST_F(SandboxTest, ASeedDoesNotDecideLaterScriptsNumbers) {
  const auto draw_after_seeding = [&] {
    Eval("math.randomseed(1)");
    return Eval("return {math.random(1e9), math.random(1e9)}");
  };
  EXPECT_NE(draw_after_seeding(), draw_after_seeding());
}

TEST_F(SandboxTest, NothingThatAScriptDoesToKeysOrArgvReachesTheNext) {
  const std::string describe = R"(
      local text = tostring(getmetatable(KEYS)) .. tostring(getmetatable(ARGV)) .. #KEYS .. #ARGV
      for _, list in ipairs({KEYS, ARGV}) do
        for key, value in pairs(list) do text = text .. key .. value end
      end
      return redis.status_reply(text))";
  for (const std::string mischief :
       {"return", "KEYS[1] = {}", "KEYS[3] = 'c'", "ARGV.x = 'y'", "KEYS[1] = nil", "ARGV[1.5] = 1",
        "KEYS[2] = nil KEYS['2'] = 'b'", "setmetatable(ARGV, {__metatable = false})",
        "table.remove(KEYS) error('stop')", "local list = ARGV list.x = 'y'", "_G.ARGV.x = 'y'",
        "table.insert(ARGV, 'd')", "loadstring('ARGV[2] = 1')()", "ARGV[2], ARGV[3] = 1, 2"}) {
    Eval("return ARGV[1]", {"a", "b"}, {"c"});
    Eval(mischief, {"a", "b"}, {"c"});
    EXPECT_EQ(Eval(describe, {"k", "l"}, {"m"}), "+nilnil211k2l1m") << mischief;
    EXPECT_EQ(Eval(describe, {"k"}, {}), "+nilnil101k") << mischief;
  }
}

TEST_F(SandboxTest, AScriptThatOnlyReadsItsListsSeesNoneOfTheLastOnes) {
  const std::string count = "return #KEYS * 10 + #ARGV";
  EXPECT_EQ(Eval(count, {"a", "b"}, {"c", "d"}), ":22");
  EXPECT_EQ(Eval(count, {"a", "b"}, {"c"}), ":21");
  EXPECT_EQ(Eval(count, {"a"}, {"c"}), ":11");
  EXPECT_EQ(Eval("return redis.status_reply(KEYS[1] .. ARGV[1])", {"k"}, {"m"}), "+km");
}

}  // namespace
}  // namespace footfall::scripting
