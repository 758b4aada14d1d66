#include <sstream>

#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include "engine_fixture.h"

namespace footfall::scripting {
namespace {

using ApiTest = EngineFixture;

TEST_F(ApiTest, ValuesBecomeResp2Replies) {
  EXPECT_EQ(Eval("return {-7.9, 'a', true, false, {ok='fine'}, {err='NO way'}, {}, nil, 5}"),
            "*7 :-7 $1 a :1 $-1 +fine -NO way *0");
  EXPECT_EQ(Eval("return {{double=1.5}, {map={a=1}}, {set={b=1}}}"),
            "*3 $3 1.5 *2 $1 a :1 *1 $1 b");
  EXPECT_EQ(Eval("return 1e100"), ":-9223372036854775808");
  EXPECT_EQ(Eval("return type"), "$-1");
  EXPECT_EQ(Eval(""), "$-1");
}

TEST_F(ApiTest, BooleansAreResp3OnlyIfTheScriptAsks) {
  protocol_ = resp::Protocol::kResp3;
  EXPECT_EQ(Eval("redis.setresp(3) return {true, false}"), "*2 #t #f");
  EXPECT_EQ(Eval("return {true, false}"), "*2 :1 _");
}

TEST_F(ApiTest, RepliesSurviveTheRoundTripThroughLua) {
  host_.answer = [](resp::Writer& reply) {
    reply.Array(8);
    reply.Ok();
    reply.Error("NO way");
    reply.Double(-0.5);
    reply.BigNumber("123");
    reply.Verbatim("hi", "mkd");
    reply.Map(1);
    reply.Field("a").Boolean(true);
    reply.Set(1);
    reply.Integer(-3);
    reply.NullArray();
  };
  protocol_ = resp::Protocol::kResp3;
  EXPECT_EQ(Eval("redis.setresp(3) return redis.call('x')"),
            "*7 +OK -NO way ,-0.5 (123 =6 mkd:hi %1 $1 a #t ~1 :-3");
  EXPECT_EQ(Eval("return redis.call('x')"),
            "*8 +OK -NO way $4 -0.5 $3 123 $2 hi *2 $1 a :1 *1 :-3 _");
}

TEST_F(ApiTest, ConvertingAReplyRunsNoMetamethods) {
  EXPECT_EQ(Eval("return setmetatable({}, {__index = function() redis.call('x') end})"), "*0");
  EXPECT_TRUE(host_.calls.empty());
}

TEST_F(ApiTest, NumbersReachCommandsWithAllTheirDigits) {
  Eval("redis.call('x', 3 * 10^8, 1e15, 2^53 - 1, 0.1, 1e100, 'a\\0b')");
  const Strings expected = {"x",   "300000000", "1000000000000000",    "9007199254740991",
                            "0.1", "1e+100",    std::string("a\0b", 3)};
  EXPECT_EQ(host_.calls, std::vector<Strings>{expected});
}

TEST_F(ApiTest, ErrorsNameTheScriptAndTheLine) {
  host_.answer = [](resp::Writer& reply) { reply.Error("WRONGTYPE no"); };
  EXPECT_THAT(
      Eval("#!lua\n\nredis.call('x')"),
      ::testing::MatchesRegex(R"(-WRONGTYPE no script: [0-9a-f]{40}, on @user_script:3\.)"));
  EXPECT_EQ(Eval("return redis.pcall('x')"), "-WRONGTYPE no");
  EXPECT_EQ(Eval("return {pcall(redis.call, 'x')}"), "*2 $-1 $12 WRONGTYPE no");
  EXPECT_THAT(Eval("error('oops')"), StartsWith("-ERR user_script:1: oops script: "));
  EXPECT_THAT(Eval("error({})"), StartsWith("-ERR unknown error script: "));
  EXPECT_THAT(Eval("error()"), StartsWith("-ERR nil script: "));
  EXPECT_EQ(Eval("return ("),
            "-ERR Error compiling script (new function): user_script:1: unexpected symbol near "
            "'<eof>'");
}

TEST_F(ApiTest, ErrorRepliesAlwaysHaveACode) {
  EXPECT_EQ(Eval("return redis.error_reply('QUOTA is spent\\r\\n')"), "-QUOTA is spent");
  EXPECT_EQ(Eval("return redis.error_reply('-oops')"), "-ERR oops");
  EXPECT_EQ(Eval("return redis.error_reply(1)"), "-ERR wrong number or type of arguments");
  EXPECT_EQ(Eval("return server.status_reply('a\\r\\nb')"), "+a  b");
}

TEST_F(ApiTest, LibraryFunctionsRefuseBadArguments) {
  const std::pair<const char*, const char*> cases[] = {
      {"redis.call()", "-ERR Please specify at least one argument"},
      {"redis.call('x', {})", "-ERR Lua redis lib command arguments must be strings or integers"},
      {"redis.sha1hex()", "-ERR wrong number of arguments"},
      {"redis.log(4, 'x')", "-ERR Invalid log level."},
      {"redis.setresp(4)", "-ERR RESP version must be 2 or 3."},
      {"redis.set_repl(4)", "-ERR Invalid replication flags."},
      {"redis.acl_check_cmd('nosuch')", "-ERR Invalid command passed"},
      {"redis.acl_check_cmd('get')", "-ERR Wrong number of args"},
  };
  for (const auto& [source, error] : cases) EXPECT_THAT(Eval(source), StartsWith(error));
  EXPECT_TRUE(host_.calls.empty());
}

TEST_F(ApiTest, OffersTheHelpersOfRedis) {
  EXPECT_EQ(Eval("return redis.sha1hex('')"), "$40 da39a3ee5e6b4b0d3255bfef95601890afd80709");
  EXPECT_EQ(Eval("local may = redis.acl_check_cmd return {may('get', 'mine'), may('get', 'k')}"),
            "*2 :1 $-1");
  EXPECT_EQ(Eval("return {redis.REDIS_VERSION, redis.REDIS_VERSION_NUM}"), "*2 $5 7.2.4 :459268");
  EXPECT_EQ(Eval("return cjson.encode(cjson.decode('[1, {\"a\": null}]'))"),
            "$14 [1,{\"a\":null}]");
  EXPECT_EQ(Eval("return bit.tohex(bit.bxor(255, 15), 2)"), "$2 f0");
  EXPECT_EQ(
      Eval("math.randomseed(10) math.random() return {math.random(100), math.random(5, 1e3)}"),
      "*2 :80 :483");
}

TEST_F(ApiTest, LogsAtTheLevelGiven) {
  std::ostringstream log;
  const auto previous = spdlog::default_logger();
  spdlog::set_default_logger(
      std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::ostream_sink_st>(log)));
  spdlog::set_pattern("%l: %v");
  Eval("redis.log(redis.LOG_VERBOSE, 'hidden') redis.log(redis.LOG_WARNING, '{}', 2)");
  spdlog::set_default_logger(previous);
  EXPECT_EQ(log.str(), "warning: {} 2\n");
}

TEST_F(ApiTest, ReadsShebangFlags) {
  const auto script = engine_.Load("#!lua flags=no-writes,allow-stale\n", Engine::Origin::kEval);
  ASSERT_TRUE(script.ok());
  EXPECT_TRUE((*script)->has_shebang && (*script)->no_writes && (*script)->allow_stale);
  EXPECT_FALSE((*script)->allow_oom || (*script)->no_cluster || (*script)->allow_cross_slot_keys);

  EXPECT_EQ(Eval("#!lua flags=\nreturn 1"), ":1");
  EXPECT_EQ(Eval("#!lua"), "-ERR Invalid script shebang");
  EXPECT_EQ(Eval("#!lua \"\n"), "-ERR Invalid engine in script shebang");
  EXPECT_EQ(Eval("#!js\n"), "-ERR Unexpected engine in script shebang: #!js");
  EXPECT_EQ(Eval("#!lua a=b\n"), "-ERR Unknown lua shebang option: a=b");
  EXPECT_EQ(Eval("#!lua flags=allow-oom,x\n"), "-ERR Unexpected flag in script shebang: x");
}

}  // namespace
}  // namespace footfall::scripting
