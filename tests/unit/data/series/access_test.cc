// The UV commands under ACL and slot checks, and inside transactions and scripts.
#include "unit/data/series/fixture.h"

namespace footfall::test {
namespace {

using testing::StartsWith;

class SeriesAccessTest : public SeriesTest {
 protected:
  void LogInWith(std::string_view rules) {
    ASSERT_EQ(Run(fmt::format("ACL SETUSER app on nopass +@all {}", rules)), Ok());
    ASSERT_EQ(Run("AUTH app any"), Ok());
  }

  static std::string Denial(std::string_view key) {
    return fmt::format("NOPERM No permissions to access a key: \"{}\"", key);
  }
};

TEST_F(SeriesAccessTest, TheDerivedKeysAreCheckedAndNotTheName) {
  LogInWith("~uv:a:* ~pv:a:* ~uv:b ~uv:c:*");
  EXPECT_EQ(Run("UV.ADD uv:a * ann"), Ok());
  EXPECT_EQ(Ask("UV.COUNT uv:a 7d"), "1");
  for (const char* line :
       {"UV.ADD uv:b * ann", "UV.COUNT uv:a uv:b 7d", "UV.REPORT uv:b all", "UV.TREND uv:b 7d DAY",
        "UV.OVERLAP uv:a 7d uv:b 7d", "UV.SKETCH uv:b 7d"}) {
    EXPECT_THAT(ErrorOf(line), testing::AnyOf(Denial("uv:b:20261101"), Denial("uv:b:20261107")))
        << line;
  }
  EXPECT_EQ(ErrorOf("UV.ADD uv:c * ann"), Denial("pv:c:20261107"));
  EXPECT_THAT(Ask("ACL LOG 1"), testing::HasSubstr(R"("object":"pv:c:20261107")"));
  EXPECT_EQ(client_->RunWords({"UV.MERGE", "uv:c", "*", Run("UV.SKETCH uv:a 7d").text}), Ok());
}

TEST_F(SeriesAccessTest, AReaderWithoutTheViewsGetsNil) {
  Run("UV.ADD uv * ann");
  LogInWith("%R~uv:*");
  EXPECT_EQ(Ask("UV.TREND uv today DAY"), R"([["2026-11-07",1,null,"ok"]])");
  EXPECT_EQ(Ask("UV.REPORT uv today", "views"), "null");
  EXPECT_EQ(ErrorOf("UV.ADD uv * bob"), Denial("uv:20261107"));
}

TEST_F(SeriesAccessTest, RollUpsAreCheckedWhenTheyAreUsed) {
  Run("UV.ADD uv 2026-10-30 ann");
  LogInWith("~?v:2026????");
  EXPECT_EQ(Run("UV.ADD uv * bob"), Ok());
  EXPECT_EQ(Ask("UV.COUNT uv this-week"), "1");
  EXPECT_EQ(ErrorOf("UV.COUNT uv last-week"), Denial("uv:week:2026W44"));
  EXPECT_EQ(ErrorOf("UV.ADD uv 2026-10-30 bob"), Denial("uv:all"));
}

TEST_F(SeriesAccessTest, RawBytesAreInTheStringCategory) {
  LogInWith("~* -@string");
  EXPECT_EQ(Run("UV.ADD uv * ann"), Ok());
  EXPECT_THAT(ErrorOf("UV.SKETCH uv today"), StartsWith("NOPERM"));
  EXPECT_THAT(ErrorOf("UV.MERGE uv * x"), StartsWith("NOPERM"));
  Run("ACL SETUSER app +@string -@hyperloglog");
  EXPECT_EQ(Run("UV.SKETCH uv today").type, '$');
  EXPECT_THAT(ErrorOf("UV.COUNT uv today"), StartsWith("NOPERM"));
}

TEST_F(SeriesAccessTest, ADenialIsKnownBeforeTheCommandRuns) {
  LogInWith("~uv:*");
  EXPECT_EQ(Run("ACL DRYRUN app UV.ADD uv * ann"),
            Bulk("User app has no permissions to access the 'pv:20261107' key"));
  Run("MULTI");
  EXPECT_EQ(ErrorOf("UV.ADD uv * ann"), Denial("pv:20261107"));
  EXPECT_THAT(ErrorOf("EXEC"), StartsWith("EXECABORT"));
}

TEST_F(SeriesAccessTest, ATransactionThatSpansMidnightUsesTheTimeOfExec) {
  for (const char* line : {"MULTI", "UV.ADD uv:a * ann", "UV.ADD uv:b * bob"}) Run(line);
  Run("UV.COUNT uv:a uv:b today");
  SetTime("2026-11-08 00:00");
  EXPECT_EQ(Ask("EXEC"), R"(["OK","OK",2])");
  EXPECT_EQ(Ask("EXISTS uv:a:20261108 uv:b:20261108"), "2");
}

TEST_F(SeriesAccessTest, AScriptMayNameASeriesInKeysOrAnywhereElse) {
  for (int page = 0; page < 8; ++page) {
    EXPECT_EQ(Ask(fmt::format("EVAL \"redis.call('uv.add', KEYS[1], '*', 'ann') "
                              "return redis.call('uv.count', KEYS[1], 'today')\" 1 uv:{}",
                              page)),
              "1");
  }
  EXPECT_EQ(Ask("EVAL_RO \"return redis.call('uv.report', 'uv:0', 'today')[2]\" 0"), "1");
  EXPECT_THAT(ErrorOf("EVAL_RO \"return redis.call('uv.add', 'uv', '*', 'ann')\" 0"),
              testing::HasSubstr("Write commands are not allowed"));
}

TEST_F(SeriesAccessTest, AScriptThatNamesItsSeriesInKeysTakesOnlyTheirShards) {
  const std::string sha =
      Run("SCRIPT LOAD \"return redis.call('uv.count', KEYS[1], ARGV[1])\"").text;
  const dispatch::Services& services = server_->services();
  const std::vector<std::string_view> words = {"EVALSHA", sha, "1", "uv:{home}", "7d"};
  dispatch::Request request(*services.table.Find("evalsha"), words, client_->session(),
                            services.keyspace);
  dispatch::ThreadCounters counters;
  dispatch::Worker worker(services, counters, [] {});
  request.command.prepare(request, worker);
  EXPECT_EQ(request.shards, keyspace::OnlyShard(keyspace::PlaceOfSeries("uv:{home}").shard));
}

TEST_F(SeriesAccessTest, SlotChecksNeedOneHashTag) {
  Run("CONFIG SET check-slots yes");
  EXPECT_EQ(Run("UV.ADD uv:{a}:x * ann"), Ok());
  EXPECT_EQ(Ask("UV.COUNT uv:{a}:x uv:{a}:y today"), "1");
  EXPECT_EQ(Ask("UV.COUNT uv:{a}:x uv:{b} today"), "1");
  EXPECT_THAT(ErrorOf("UV.RENAME uv:{a}:x uv:{b}"), StartsWith("CROSSSLOT"));
  EXPECT_EQ(ErrorOf("UV.ADD uv:a * ann"),
            R"(CROSSSLOT Series "uv:a" needs a hash tag, as in uv:{home})");
  EXPECT_EQ(Ask("COMMAND GETKEYS UV.TREND a b 7d DAY"), R"(["a","b"])");
  EXPECT_EQ(Ask("COMMAND GETKEYS UV.OVERLAP a 7d b 7d"), R"(["a","b"])");
}

}  // namespace
}  // namespace footfall::test
