#include "support/command_fixture.h"

namespace footfall::test {
namespace {

using DiagnosticTest = CommandTest;
using testing::AllOf;
using testing::ElementsAre;
using testing::Gt;
using testing::Lt;
using testing::StartsWith;

TEST_F(DiagnosticTest, SlowLogKeepsTheLatestCommandsOverTheThreshold) {
  Configure("slowlog-max-len", "2");
  Run("CLIENT SETNAME web");
  EXPECT_EQ(Run("SLOWLOG LEN"), Integer(0));
  clock().AdvanceOnEachReading(20ms);
  for (const char* command : {"GET a", "GET b", "PFCOUNT c"}) Run(command);
  clock().AdvanceOnEachReading(0ms);

  const Reply log = Run("SLOWLOG GET -1");
  ASSERT_EQ(log.elements.size(), 2);
  EXPECT_EQ(log.elements[0],
            Array({Integer(2), Integer(1'800'000'000), Integer(20'000),
                   Array({Bulk("PFCOUNT"), Bulk("c")}), Bulk("127.0.0.1:50001"), Bulk("web")}));
  EXPECT_EQ(Run("SLOWLOG RESET"), Ok());
  EXPECT_EQ(Run("SLOWLOG GET"), Array({}));
}

TEST_F(DiagnosticTest, SlowLogAbridgesLongCommands) {
  Configure("slowlog-log-slower-than", "0");
  AddVisitors(std::string(130, 'k'), "v", 98);
  const Words words = Run("SLOWLOG GET 1").elements.at(0).elements.at(3).strings();
  ASSERT_EQ(words.size(), 32);
  EXPECT_EQ(words[1], std::string(128, 'k') + "... (2 more bytes)");
  EXPECT_EQ(words[31], "... (69 more arguments)");
}

TEST_F(DiagnosticTest, ALowThresholdSeesEveryQuickCommand) {
  Configure("slowlog-log-slower-than", "0");
  for (int i = 0; i < 100; ++i) Run("INCR n");
  EXPECT_EQ(Run("SLOWLOG LEN"), Integer(100));
}

TEST_F(DiagnosticTest, MonitorShowsCommandsInOrderWithoutSecrets) {
  TestClient& monitor = Connect();
  EXPECT_EQ(monitor.Run("MONITOR"), Ok());
  for (const char* command :
       {"AUTH default secret", "HELLO 9 AUTH default secret", "SLOWLOG LEN", "MULTI",
        R"lua(EVAL "redis.call('GET', ARGV[1])" 0 "a\r\n")lua", "EXEC"}) {
    Run(command);
  }
  const std::string from = "1800000000.000000 [0 127.0.0.1:50001] ";
  EXPECT_THAT(
      monitor.Receive(),
      ElementsAre(Simple(from + R"x("AUTH" "(redacted)" "(redacted)")x"),
                  Simple(from + R"x("HELLO" "(redacted)" "(redacted)" "(redacted)" "(redacted)")x"),
                  Simple(from + R"("MULTI")"),
                  Simple(from + R"x("EVAL" "redis.call('GET', ARGV[1])" "0" "a\r\n")x"),
                  Simple(R"(1800000000.000000 [0 lua] "GET" "a\r\n")"),
                  Simple(from + R"("EXEC")")));
  monitor.Run("RESET");
  Run("PING");
  EXPECT_THAT(monitor.Receive(), testing::IsEmpty());
}

TEST_F(DiagnosticTest, CommandStatisticsCountCallsRefusalsAndFailures) {
  clock().AdvanceOnEachReading(2us);
  for (int i = 0; i < 639; ++i) Run("PFADD uv ann");
  Run("PFADD");
  Run("SET text v");
  Run("PFADD text ann");
  EXPECT_EQ(Info("cmdstat_pfadd"),
            "calls=640,usec=1280,usec_per_call=2.00,rejected_calls=1,failed_calls=1");
  EXPECT_EQ(Info("errorstat_WRONGTYPE"), "count=1");
  EXPECT_EQ(Info("total_error_replies"), "2");
}

TEST_F(DiagnosticTest, AnErrorThatAScriptPassesOnCountsOnce) {
  for (const char* script : {"redis.call('SELECT', 99)", "return redis.pcall('GET')",
                             "redis.pcall('GET') return 1", "redis.call('PING') error('x')"}) {
    RunWords({"EVAL", script, "0"});
  }
  EXPECT_EQ(Info("errorstat_ERR"), "count=4");
}

TEST_F(DiagnosticTest, AScriptsErrorCodeCannotForgeAField) {
  Run("EVAL \"return redis.error_reply('x:1\\\\r\\\\nrole:slave')\" 0");
  EXPECT_THAT(Run("INFO errorstats").text, StartsWith("# Errorstats\r\nerrorstat_ERR:count=1\r\n"));
}

TEST_F(DiagnosticTest, DebugNeedsTheOperatorsLeave) {
  Configure("protected-mode", "no");
  EXPECT_THAT(Run("DEBUG SLEEP 0").text, StartsWith("ERR DEBUG command not allowed."));
  Configure("enable-debug-command", "local");
  EXPECT_EQ(Run("DEBUG SLEEP 0"), Ok());
  EXPECT_EQ(Connect(/*is_local=*/false).Run("DEBUG SET-ACTIVE-EXPIRE 0").type, '-');
}

TEST_F(DiagnosticTest, ActiveExpiryCanBeTurnedOff) {
  Configure("enable-debug-command", "yes");
  Run("SET k v PX 1");
  clock().Advance(2s);
  for (const int on : {0, 1}) {
    RunWords({"DEBUG", "SET-ACTIVE-EXPIRE", std::to_string(on)});
    ExpireKeys();
    EXPECT_EQ(Run("DBSIZE"), Integer(1 - on));
  }
}

TEST_F(DiagnosticTest, PfDebugShowsASketchsInsides) {
  Run("PFADD h a b c");
  EXPECT_EQ(Run("PFDEBUG DECODE h"), Bulk("Z:8436 v:1,1 Z:4274 v:2,1 Z:3068 v:1,1 Z:603"));
  EXPECT_EQ(Run("PFDEBUG ENCODING h"), Simple("sparse"));
  EXPECT_EQ(Run("PFDEBUG GETREG h").elements.at(12711), Integer(2));
  EXPECT_EQ(Run("PFDEBUG TODENSE h"), Integer(0));
  EXPECT_EQ(Run("PFCOUNT h"), Integer(3));
  EXPECT_EQ(Run("PFSELFTEST"), Ok());
}

TEST_F(DiagnosticTest, MemoryUsageFollowsTheSketchsForm) {
  AddVisitors("tiny", "v", 3);
  AddVisitors("large", "v", 50'000);
  EXPECT_THAT(Run("MEMORY USAGE tiny").integer(), AllOf(Gt(75), Lt(105)));
  EXPECT_THAT(Run("MEMORY USAGE large SAMPLES 5").integer(), AllOf(Gt(8200), Lt(8600)));
  EXPECT_EQ(Run("MEMORY USAGE missing"), Null());
}

TEST_F(DiagnosticTest, IdleTimeCountsFromTheLastUse) {
  Run("SET k 1");
  clock().Advance(90s);
  for (const char* glance : {"EXISTS k", "TTL k", "TYPE k", "OBJECT ENCODING k"}) Run(glance);
  EXPECT_EQ(Run("OBJECT IDLETIME k"), Integer(90));
  Run("TOUCH k");
  EXPECT_EQ(Run("OBJECT IDLETIME k"), Integer(0));
  RunWords({"RESTORE", "j", "0", Run("DUMP k").text, "IDLETIME", "1000"});
  EXPECT_EQ(Run("OBJECT IDLETIME j"), Integer(1000));
  EXPECT_EQ(Run("OBJECT FREQ k").type, '-');
}

TEST_F(DiagnosticTest, FrequencyRisesWithUseAndFallsByTheMinute) {
  Configure("maxmemory-policy", "allkeys-lfu");
  Run("SET k 1");
  EXPECT_EQ(Run("OBJECT FREQ k"), Integer(5));
  for (int i = 0; i < 2000; ++i) Run("GET k");
  const std::int64_t frequency = Run("OBJECT FREQ k").integer();
  EXPECT_THAT(frequency, AllOf(Gt(10), Lt(50)));
  clock().Advance(3min);
  EXPECT_EQ(Run("OBJECT FREQ k"), Integer(frequency - 3));
}

}  // namespace
}  // namespace footfall::test
