#include <utility>

#include "base/text.h"
#include "support/command_fixture.h"

namespace footfall::test {
namespace {

using testing::StartsWith;

class ScriptTest : public CommandTest {
 protected:
  Reply Eval(const std::string& source, Words keys = {}, const std::string& command = "EVAL") {
    keys.insert(keys.begin(), {command, source, std::to_string(keys.size())});
    return RunWords(keys);
  }

  // Runs a script that is over its time limit from the start, and calls `meanwhile` once in it.
  Reply EvalBusily(const std::string& source, const std::function<void()>& meanwhile) {
    clock().AdvanceOnEachReading(6s);
    while_busy_ = [&, done = false]() mutable {
      if (!std::exchange(done, true)) meanwhile();
    };
    return Eval(source);
  }

  const std::string long_loop_ = " for i = 1, 300000 do end ";
};

TEST_F(ScriptTest, TheUsualVisitScriptSetsTheDeadlineOnce) {
  const Reply sha = RunWords({"SCRIPT", "LOAD", R"(
      local fresh = redis.call('TTL', KEYS[1]) < 0
      redis.call('PFADD', KEYS[1], ARGV[1])
      if fresh then redis.call('EXPIRE', KEYS[1], ARGV[2]) end
      return redis.call('PFCOUNT', KEYS[1]))"});
  EXPECT_EQ(RunWords({"EVALSHA", sha.text, "1", "uv", "ann", "60"}), Integer(1));
  EXPECT_EQ(RunWords({"EVALSHA", ToUpper(sha.text), "1", "uv", "bob", "999"}), Integer(2));
  EXPECT_EQ(Run("TTL uv"), Integer(60));

  EXPECT_EQ(RunWords({"SCRIPT", "EXISTS", sha.text, "other"}), Array({Integer(1), Integer(0)}));
  EXPECT_EQ(Run("SCRIPT FLUSH ASYNC"), Ok());
  EXPECT_EQ(RunWords({"EVALSHA", sha.text, "0"}),
            Err("NOSCRIPT No matching script. Please use EVAL."));
}

TEST_F(ScriptTest, TheKeyCountMustFit) {
  EXPECT_EQ(Run("EVAL return -1"), Err("ERR Number of keys can't be negative"));
  EXPECT_EQ(Run("EVAL return 2 uv"),
            Err("ERR Number of keys can't be greater than number of args"));
  EXPECT_EQ(Run("EVAL return one"), kNotAnInteger);
}

TEST_F(ScriptTest, UndeclaredKeysAndWholeKeyspaceCommandsWork) {
  EXPECT_EQ(
      Eval("for i = 1, 99 do redis.call('INCR', KEYS[1] .. i) end return redis.call('DBSIZE')",
           {"k"}),
      Integer(99));
}

TEST_F(ScriptTest, NumbersReachCommandsAsPlainDigits) {
  EXPECT_EQ(Eval("return redis.call('INCRBY', KEYS[1], 3 * 10 ^ 8)", {"pv"}), Integer(300'000'000));
  Eval("redis.call('PFADD', KEYS[1], 7e8)", {"uv"});
  EXPECT_EQ(Run("PFADD uv 700000000"), Integer(0));
}

TEST_F(ScriptTest, AnErrorKeepsItsCodeAndEarlierWritesStay) {
  Run("SET pv 3");
  EXPECT_THAT(
      Eval("redis.call('PFADD', KEYS[1], 'a') redis.call('PFCOUNT', KEYS[2])", {"uv", "pv"}).text,
      StartsWith("WRONGTYPE Key is not a valid HyperLogLog string value. script: "));
  EXPECT_EQ(Run("PFCOUNT uv"), Integer(1));
}

TEST_F(ScriptTest, SomeCommandsCannotBeCalled) {
  EXPECT_EQ(Eval("return redis.pcall('NOSUCH')"),
            Err("ERR Unknown Redis command called from script"));
  EXPECT_EQ(Eval("return redis.pcall('GET')"),
            Err("ERR Wrong number of args calling Redis command from script"));
  for (const char* call :
       {"'MULTI'", "'SAVE'", "'EVAL', '', 0", "'SUBSCRIBE', 'c'", "'AUTH', 'p'"}) {
    EXPECT_EQ(Eval(fmt::format("return redis.pcall({})", call)),
              Err("ERR This Redis command is not allowed from script"));
  }
}

TEST_F(ScriptTest, ReadOnlyScriptsMayCountButNotAdd) {
  const Reply refused = Err("ERR Write commands are not allowed from read-only scripts.");
  Run("PFADD uv ann");
  EXPECT_EQ(Eval("return redis.call('PFCOUNT', KEYS[1])", {"uv"}, "EVAL_RO"), Integer(1));
  EXPECT_EQ(Eval("return redis.pcall('PFADD', KEYS[1], 'b')", {"uv"}, "EVAL_RO"), refused);
  EXPECT_EQ(Eval("#!lua flags=no-writes\nreturn redis.pcall('DEL', KEYS[1])", {"uv"}), refused);
  EXPECT_EQ(Eval("#!lua\nreturn 1", {}, "EVAL_RO"),
            Err("ERR Can not execute a script with write flag using *_ro command."));
}

TEST_F(ScriptTest, SelectEndsWithTheScript) {
  Eval("redis.call('SELECT', 1) redis.call('SET', KEYS[1], 'there')", {"k"});
  EXPECT_EQ(Run("GET k"), Null());
  Run("SELECT 1");
  EXPECT_EQ(Run("GET k"), Bulk("there"));
}

TEST_F(ScriptTest, TimeStandsStillInScriptsAndTransactions) {
  clock().AdvanceOnEachReading(100ms);
  EXPECT_EQ(
      Eval("redis.call('SET', 'a', 10, 'PX', 5)" + long_loop_ + "return redis.call('INCR', 'a')"),
      Integer(11));
  const Reply times =
      Eval("local first = redis.call('TIME')" + long_loop_ + "return {first, redis.call('TIME')}");
  EXPECT_EQ(times.elements.at(0), times.elements.at(1));
  Run("MULTI");
  Run("SET b 20 PX 5");
  Eval(long_loop_);
  Run("INCR b");
  EXPECT_EQ(Run("EXEC"), Array({Ok(), Null(), Integer(21)}));
  EXPECT_EQ(Run("EXISTS a b"), Integer(0));
}

TEST_F(ScriptTest, SlotChecksReachUndeclaredKeys) {
  Configure("check-slots", "yes");
  EXPECT_EQ(Eval("return redis.pcall('INCR', '{a}2')", {"{a}1"}), Integer(1));
  EXPECT_EQ(Eval("return redis.pcall('INCR', '{b}2')", {"{a}1"}),
            Err("ERR Script attempted to access keys that do not hash to the same slot"));
}

TEST_F(ScriptTest, ABusyScriptThatHasNotWrittenCanBeKilled) {
  TestClient& other = Connect();
  EXPECT_EQ(other.Run("SCRIPT KILL"), Err("NOTBUSY No scripts in execution right now."));
  const Reply reply = EvalBusily("while true do end", [&] {
    for (const char* command : {"PING", "GET k", "WATCH k", "EVAL return 0", "SHUTDOWN"}) {
      EXPECT_THAT(other.Run(command).text, StartsWith("BUSY ")) << command;
    }
    EXPECT_EQ(other.Run("SCRIPT KILL"), Ok());
  });
  EXPECT_THAT(reply.text, StartsWith("ERR Script killed by user with SCRIPT KILL"));
  EXPECT_EQ(other.Run("PING"), Simple("PONG"));
}

TEST_F(ScriptTest, ABusyScriptThatHasWrittenIsLetFinish) {
  TestClient& other = Connect();
  other.Run("WATCH n");
  other.Run("MULTI");
  const Reply reply =
      EvalBusily("redis.call('INCR', 'n')" + long_loop_ + "return redis.call('INCR', 'n')", [&] {
        EXPECT_THAT(other.Run("EXEC").text,
                    StartsWith("EXECABORT Transaction discarded because of: BUSY"));
        EXPECT_THAT(other.Run("SCRIPT KILL").text, StartsWith("UNKILLABLE "));
      });
  EXPECT_EQ(reply, Integer(2));
  EXPECT_EQ(other.Run("GET n"), Bulk("2"));
}

}  // namespace
}  // namespace footfall::test
