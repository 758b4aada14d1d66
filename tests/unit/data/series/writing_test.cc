#include "data/series/names.h"
#include "unit/data/series/fixture.h"

namespace footfall::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

TEST_F(SeriesTest, AVisitWritesOneSketchAndOneCounterWithTheirDeadlines) {
  EXPECT_EQ(Run("UV.ADD uv:{home} * ann bob ann"), Ok());
  EXPECT_EQ(Ask("DBSIZE"), "2");
  EXPECT_EQ(Ask("GET pv:{home}:20261107"), R"("3")");
  EXPECT_EQ(DeadlineOf("uv:{home}:20261107"), "2026-11-15 00:00");
  EXPECT_EQ(DeadlineOf("pv:{home}:20261107"), "2026-11-15 00:00");
  Run("PFADD plain ann bob");
  EXPECT_EQ(Run("GET uv:{home}:20261107"), Run("GET plain"));
}

TEST_F(SeriesTest, WithoutAPolicyDaysAreUtcAndKeptForEver) {
  Run("UV.ADD other 2026-11-07T07:00:00+08:00 ann");
  Run("UV.ADD dash 2001-02-03 ann");
  EXPECT_EQ(DeadlineOf("other:20261106"), "never");
  EXPECT_EQ(DeadlineOf("dash:2001-02-03"), "never");
  EXPECT_EQ(Ask("DBSIZE"), "2");
}

TEST_F(SeriesTest, AVisitKeepsADeadlineAndGivesOneThatIsLacking) {
  Run("UV.ADD uv * ann");
  Run("EXPIRE uv:20261107 60");
  Run("PERSIST pv:20261107");
  Run("UV.ADD uv * ann");
  EXPECT_EQ(DeadlineOf("uv:20261107"), "2026-11-07 10:01");
  EXPECT_EQ(DeadlineOf("pv:20261107"), "2026-11-15 00:00");
}

TEST_F(SeriesTest, PfaddAndPfmergeGiveADeadlineOnlyToADayThatTheyCreate) {
  for (const char* line :
       {"PFADD uv:20261107 ann", "PFMERGE uv:2026-10-31 uv:20261107", "PFADD uv:20261030 ann",
        "PFADD uv:month:202611 ann", "PFADD uv:20261106", "PERSIST uv:20261106",
        "PFADD uv:20261106 ann", "PFMERGE uv:20261106 uv:20261107"}) {
    Run(line);
  }
  EXPECT_EQ(DeadlineOf("uv:20261107"), "2026-11-15 00:00");
  EXPECT_EQ(DeadlineOf("uv:2026-10-31"), "2026-11-08 00:00");
  for (const char* key : {"uv:20261030", "uv:month:202611", "uv:20261106"}) {
    EXPECT_EQ(DeadlineOf(key), "never") << key;
  }
  EXPECT_EQ(Ask("DBSIZE"), "5");
}

TEST_F(SeriesTest, AReplayAppliesNoPolicy) {
  Run("PFADD uv:20261107 ann");
  Run("PFADD other:20261107 ann");
  UsePolicies({"* keep-days 100"});
  Restart();
  EXPECT_EQ(DeadlineOf("uv:20261107"), "2026-11-15 00:00");
  EXPECT_EQ(DeadlineOf("other:20261107"), "never");
}

TEST_F(SeriesTest, TheLogHasPlainCommandsAndNoVisitor) {
  Run("UV.ADD uv * visitor-ann");
  client_->RunWords({"UV.MERGE", "uv", "2026-10-01", Run("GET uv:20261107").text});
  EXPECT_THAT(disk_->Content(kFirstIncrement),
              AllOf(HasSubstr("PFADD"), Not(HasSubstr("UV.")), Not(HasSubstr("visitor"))));
}

TEST_F(SeriesTest, ALateEventGoesToTheRollUpsThatAreStillKept) {
  Run("UV.ADD uv 2026-10-30 ann bob");
  EXPECT_EQ(DeadlineOf("uv:week:2026W44"), "2026-11-30 00:00");
  EXPECT_EQ(DeadlineOf("pv:month:202610"), "2027-02-01 00:00");
  EXPECT_EQ(DeadlineOf("uv:all"), "never");
  EXPECT_EQ(Ask("DBSIZE"), "6");

  Run("UV.ADD uv 2026-10-01 cy");
  Run("UV.ADD uv 2020-01-01 dee");
  EXPECT_EQ(Ask("DBSIZE"), "6");
  EXPECT_EQ(Ask("MGET pv:week:2026W44 pv:month:202610 pv:all"), R"(["2","3","4"])");
  EXPECT_EQ(Ask("PFCOUNT uv:all"), "4");
}

TEST_F(SeriesTest, EventsWithNowhereToGoAreRefusedAndCounted) {
  EXPECT_EQ(Run("UV.ADD short 2026-11-05 ann"), Ok());
  EXPECT_EQ(ErrorOf("UV.ADD short 2026-11-04 ann"),
            "LATE Day 2026-11-04 is no longer kept, nor is any roll-up of it; the oldest day kept "
            "is 2026-11-05");
  EXPECT_EQ(Run("UV.ADD uv 2026-11-08 ann"), Ok());
  EXPECT_THAT(ErrorOf("UV.ADD uv 2026-11-09 ann"), StartsWith(R"(FUTURE Time "2026-11-09")"));
  EXPECT_THAT(ErrorOf("UV.ADD uv 2026-11-08T10:01 ann"), StartsWith("FUTURE"));
  EXPECT_EQ(Info("late_events"), "1");
  EXPECT_EQ(Info("future_events"), "2");
  Run("CONFIG RESETSTAT");
  EXPECT_EQ(Info("late_events") + Info("future_events"), "00");
}

TEST_F(SeriesTest, AnEventThatMissesItsDayIsCountedAsLate) {
  Run("UV.ADD uv 2026-10-31 ann");
  Run("UV.ADD uv 2026-10-30 ann");
  EXPECT_EQ(Info("late_events"), "1");
}

TEST_F(SeriesTest, ANumericVisitorInThePlaceOfTheTimeIsRefused) {
  EXPECT_THAT(ErrorOf("UV.ADD uv 123456789 987654321"), HasSubstr("before 2000"));
}

TEST_F(SeriesTest, VisitsToTodaysKeysAreCheckedAsTheFirstWas) {
  for (const char* time : {"*", "*", "1794016800", "1793930400"})
    Run(fmt::format("UV.ADD uv {} ann", time));
  EXPECT_EQ(Ask("MGET pv:20261107 pv:20261106"), R"(["3","1"])");
  Run("SET pv:20261107 9223372036854775807 KEEPTTL");
  EXPECT_THAT(ErrorOf("UV.ADD uv * bob"), HasSubstr("out of range"));
  Run("SET pv:20261107 1 KEEPTTL");
  Run("CONFIG SET check-slots yes");
  EXPECT_THAT(ErrorOf("UV.ADD uv * bob"), StartsWith("CROSSSLOT"));
}

TEST_F(SeriesTest, AWriteFailsWhole) {
  EXPECT_THAT(ErrorOf("UV.ADD uv noon ann"), StartsWith(R"(ERR invalid time "noon"; expected)"));
  EXPECT_THAT(ErrorOf("UV.ADD '' * ann"), StartsWith(R"(ERR invalid series ""; expected)"));
  EXPECT_THAT(ErrorOf("UV.ADD " + std::string(1025, 'x') + " * ann"), HasSubstr("1 to 1024 bytes"));
  Run("MSET pv:20261107 many pv:20261106 9223372036854775807 uv:20261105 text uv:all text");
  for (const char* day : {"20261107", "20261106"}) {
    EXPECT_EQ(ErrorOf(fmt::format("UV.ADD uv {} ann", day)),
              fmt::format(R"(ERR value of "pv:{}" is not an integer or out of range)", day));
  }
  EXPECT_THAT(ErrorOf("UV.ADD uv 20261105 ann"), StartsWith(R"(WRONGTYPE Key "uv:20261105")"));
  EXPECT_THAT(ErrorOf("UV.ADD uv 20261020 ann"), StartsWith(R"(WRONGTYPE Key "uv:all")"));
}

TEST_F(SeriesTest, AMergeGivesPfmergesBytesAndChangesNothingTheSecondTime) {
  Run("PFADD a ann bob");
  Run("PFADD b bob cy");
  Run("PFMERGE both a b");
  const Words merge = {"UV.MERGE", "uv", "*", Run("GET a").text, Run("GET b").text};
  EXPECT_EQ(client_->RunWords(merge), Ok());
  EXPECT_EQ(Run("GET uv:20261107"), Run("GET both"));
  EXPECT_EQ(DeadlineOf("uv:20261107"), "2026-11-15 00:00");
  EXPECT_EQ(Ask("EXISTS pv:20261107"), "0");

  const std::string changes = Info("rdb_changes_since_last_save");
  EXPECT_EQ(client_->RunWords(merge), Ok());
  EXPECT_EQ(Info("rdb_changes_since_last_save"), changes);
}

TEST_F(SeriesTest, AMergeValidatesEverySketchFirst) {
  Run("PFADD a ann");
  const std::string good = Run("GET a").text;
  for (const std::string& bad :
       {std::string("ann"), good + "\n", good.substr(0, good.size() - 1)}) {
    EXPECT_THAT(client_->RunWords({"UV.MERGE", "uv", "*", good, bad}).text,
                AllOf(StartsWith("ERR invalid sketch \""), HasSubstr("such as")));
  }
  EXPECT_EQ(Ask("DBSIZE"), "1");
}

TEST_F(SeriesTest, InfoCountsSketchesAsTheyChange) {
  const auto counts = [&] {
    return Info("sketches") + Info("dense_sketches") + Info("sketches_without_ttl");
  };
  const std::pair<const char*, const char*> steps[] = {
      {"UV.ADD uv * ann", "100"},
      {"PFADD a ann", "201"},
      {"PFDEBUG TODENSE a", "211"},
      {"COPY a b DB 1", "322"},
      {"EXPIRE a 10", "321"},
      {"SETRANGE a 100 x", "321"},
      {"SETRANGE a 0 x", "211"},
      {"PERSIST uv:20261107", "212"},
      {"PFMERGE c uv:20261107", "313"},
      {"SET c 1", "212"},
      {"FLUSHDB", "111"},
      {"FLUSHALL", "000"},
  };
  for (const auto& [line, expected] : steps) {
    Run(line);
    EXPECT_EQ(counts(), expected) << line;
  }
}

TEST(SeriesNameTest, ViewsStayInTheSlotAndTheShardOfTheirSeries) {
  const std::pair<std::string, std::string> prefixes[] = {
      {"uv:{home}", "pv:{home}"},  {"uv", "pv"},          {"site:uv:a:uv", "site:pv:a:uv"},
      {"{a:uv:b}", "{a:uv:b}:pv"}, {"uvs:x", "uvs:x:pv"}, {"{a:uv:b}:uv", "{a:uv:b}:pv"},
      {"pv:a:uv", "pv:a:pv"},      {"{}:uv", "{}:pv"},
  };
  for (const auto& [name, views] : prefixes) {
    EXPECT_EQ(series::PrefixOf(name, series::Measure::kViews), views);
    EXPECT_THAT(series::SeriesWithViewsAt(views), testing::Contains(name));
    for (const char* end : {":20261107", ":2026-11-08", ":week:2026W45", ":month:202611", ":all"}) {
      for (const std::string& prefix : {name, views}) {
        EXPECT_EQ(keyspace::PlaceOfKey(prefix + end).shard, keyspace::PlaceOfSeries(name).shard)
            << prefix << end;
      }
    }
  }
}

TEST(SeriesNameTest, SeriesWithoutTagsSpreadOverTheShards) {
  std::array<int, keyspace::kShardCount> counts{};
  for (int page = 0; page < 3200; ++page) {
    ++counts.at(keyspace::PlaceOfKey(fmt::format("uv:page:{}:20261107", page)).shard);
  }
  EXPECT_THAT(counts, testing::Each(AllOf(testing::Gt(60), testing::Lt(140))));
}

}  // namespace
}  // namespace footfall::test
