// Policies and losses on replicas, and on a trip through Redis.
#include <fstream>

#include "replication/links.h"

namespace footfall::test {
namespace {

class SeriesReplicationTest : public testing::Test {
 protected:
  // uv:kept has a day that rolled up, and uv:lost one that could not.
  static void LoseAndRollUpADay(Client client) {
    ASSERT_EQ(client.Run("UV.POLICY SET uv:kept keep-days 7 all-time yes count-views yes"), Ok());
    for (const std::string series : {"uv:kept", "uv:lost"}) {
      client.Call({"UV.ADD", series, "*", "ann", "bob", "ann"});
      const std::string day = client.Run("KEYS " + series + ":*").strings().at(0);
      client.Call({"PEXPIRE", day, "1"});
      WaitUntil("the day has gone", [&] { return client.Call({"EXISTS", day}) == Integer(0); });
    }
  }

  static void ExpectPoliciesAndLosses(Client client) {
    EXPECT_EQ(client.Run("UV.INFO uv:kept").elements.at(7), Integer(7));
    const Reply report = client.Run("UV.REPORT uv:kept all");
    EXPECT_EQ(report.elements.at(1), Integer(2));
    EXPECT_EQ(report.elements.at(7), Integer(3));
    for (const char* line : {"UV.COUNT uv:kept 2d", "UV.COUNT uv:lost all"}) {
      EXPECT_THAT(client.Run(line).text, testing::StartsWith("EXPIRED")) << line;
    }
    EXPECT_EQ(client.Run("DBSIZE"), Integer(2));
  }

  FootfallProcess first_;
  FootfallProcess second_;
  RedisProcess redis_;
};

TEST_F(SeriesReplicationTest, PoliciesAndLossesSurviveAStreamThroughRedisAndASyncBack) {
  StartForSyncs(first_);
  StartForSyncs(redis_);
  FollowAndAwait(redis_, first_);
  LoseAndRollUpADay(first_.Connect());
  ExpectConverged(redis_, first_);
  redis_.Connect().Run("REPLICAOF NO ONE");

  StartForSyncs(second_, "--series 'uv* keep-days 99'");
  FollowAndAwait(second_, redis_);
  ExpectPoliciesAndLosses(second_.Connect());
}

TEST_F(SeriesReplicationTest, RowsAndHoursSurviveAStreamThroughRedisAndASyncBack) {
  StartForSyncs(first_, "--series 'uv* keep-hours 5 keep-minutes 60'");
  StartForSyncs(redis_);
  FollowAndAwait(redis_, first_);
  std::vector<Words> visits;
  visits.reserve(10'000);
  for (int i = 0; i < 10'000; ++i)
    visits.push_back(Split(fmt::format("UV.VISIT uv * {} page /{}", i % 997, i % 13)));
  first_.Connect().Pipeline(visits);
  ExpectConverged(redis_, first_);
  redis_.Connect().Run("REPLICAOF NO ONE");

  StartForSyncs(second_);
  FollowAndAwait(second_, redis_);
  for (const char* line : {"UV.BREAKDOWN uv 2d page", "UV.COUNT uv 3h", "UV.COUNT uv 30m"}) {
    const Reply reply = first_.Connect().Run(line);
    EXPECT_THAT(reply.type, testing::AnyOf('*', ':')) << reply;
    EXPECT_EQ(second_.Connect().Run(line), reply);
  }

  // Redis knows nothing of rows, so it changes a day without a word to them.
  for (const std::string& day : redis_.Connect().Run("KEYS uv:*").strings())
    redis_.Connect().Call({"PFADD", day, "ann", "bob", "cy"});
  AwaitInStep(second_, redis_);
  EXPECT_THAT(second_.Connect().Run("UV.COUNT uv 2d WHERE page /1").text,
              testing::StartsWith("INCOMPLETE"));
  EXPECT_THAT(second_.Connect().Run("UV.COUNT uv 3h").text, testing::StartsWith("INCOMPLETE"));
}

TEST_F(SeriesReplicationTest, HighPrecisionSurvivesAStreamThroughRedisAndASyncBack) {
  StartForSyncs(first_, "--series 'uv* precision high'");
  StartForSyncs(redis_);
  FollowAndAwait(redis_, first_);
  const std::string today = first_.Connect().Run("UV.INFO uv").elements.at(17).text;
  std::vector<Words> visits;
  visits.reserve(5001);
  for (int i = 0; i < 5000; ++i)
    visits.push_back(Split(fmt::format("UV.VISIT uv {} {} page /{}", today, i, i % 2)));
  Words& many = visits.emplace_back(Words{"UV.ADD", "uv:large", today});
  for (int i = 0; i < 90'000; ++i) many.push_back(std::to_string(i));
  first_.Connect().Pipeline(visits);
  ExpectConverged(redis_, first_);
  redis_.Connect().Run("REPLICAOF NO ONE");

  StartForSyncs(second_);
  FollowAndAwait(second_, redis_);
  Client client = second_.Connect();
  EXPECT_EQ(client.Run("UV.COUNT uv all"), Integer(5000));
  EXPECT_EQ(client.Run("UV.COUNT uv all WHERE page /1"), Integer(2500));
  EXPECT_EQ(client.Run("UV.COUNT uv:large all"), first_.Connect().Run("UV.COUNT uv:large all"));
  EXPECT_EQ(client.Run("UV.REPORT uv all").elements.back(), Integer(1));

  // Redis knows nothing of the list, so it changes the day without a word to it.
  const std::string day = redis_.Connect().Run("KEYS uv:2*").strings().at(0);
  ASSERT_EQ(redis_.Connect().Call({"PFADD", day, "ann", "bob", "cy"}), Integer(1));
  AwaitInStep(second_, redis_);
  EXPECT_EQ(client.Run("UV.REPORT uv all").elements.back(), Integer(0));
  EXPECT_EQ(client.Run("UV.COUNT uv all"), redis_.Connect().Call({"PFCOUNT", day}));
}

TEST_F(SeriesReplicationTest, APromotedReplicaNeitherMixesItsKeyWithRedissIdsNorDropsIt) {
  StartForSyncs(redis_);
  redis_.Connect().Run("PFADD uv:20990101 ann");
  const std::filesystem::path key = first_.snapshot_path().parent_path() / "id.key";
  std::ofstream(key) << "\xef\xbb\xbf" << std::string(64, 'A') << "\r\n";
  StartForSyncs(
      first_,
      fmt::format("--series 'uv* id-key-file {0}' --series 'new* id-key-file {0}'", key.string()));
  FollowAndAwait(first_, redis_);
  Client client = first_.Connect();
  client.Run("REPLICAOF NO ONE");
  for (const char* line : {"PFADD uv:20990101 ann", "UV.ADD uv:other * ann"})
    EXPECT_THAT(client.Run(line).text, testing::HasSubstr("were counted without one")) << line;
  client.Run("PFADD new:20990101 ann");
  EXPECT_EQ(client.Run("PFCOUNT uv:20990101 new:20990101"), Integer(2));
}

TEST_F(SeriesReplicationTest, PoliciesAndLossesSurviveRedisLoadingAndSavingTheSnapshot) {
  first_.Start();
  LoseAndRollUpADay(first_.Connect());
  first_.Connect().Run("SAVE");
  std::filesystem::copy_file(first_.snapshot_path(), redis_.snapshot_path());
  redis_.Start();
  redis_.Connect().Run("SAVE");
  std::filesystem::copy_file(redis_.snapshot_path(), second_.snapshot_path());
  second_.Start();
  ExpectPoliciesAndLosses(second_.Connect());
}

TEST_F(SeriesReplicationTest, AReplicaFollowsItsPrimarysPoliciesThroughAFlush) {
  StartForSyncs(first_);
  StartForSyncs(second_);
  FollowAndAwait(second_, first_);
  LoseAndRollUpADay(first_.Connect());
  AwaitInStep(second_, first_);
  ExpectPoliciesAndLosses(second_.Connect());
  first_.Connect().Run("FLUSHALL");
  AwaitInStep(second_, first_);
  EXPECT_EQ(second_.Connect().Run("UV.POLICY LIST"), first_.Connect().Run("UV.POLICY LIST"));
  EXPECT_EQ(second_.Connect().Run("UV.POLICY LIST").elements.size(), 1);
}

TEST_F(SeriesReplicationTest, AReplicaOfRedisTellsAnExpiryFromADeletionAndKeepsItsOwnPolicies) {
  StartForSyncs(redis_);
  StartForSyncs(first_, "--series 'uv* keep-days 35'");
  StartForSyncs(second_);
  FollowAndAwait(first_, redis_);
  FollowAndAwait(second_, first_);
  Client client = redis_.Connect();
  for (const char* line : {"PFADD uv:20200101 ann", "PFADD uv:20200102 bob",
                           "EXPIRE uv:20200102 3600", "DEL uv:20200102", "PEXPIRE uv:20200101 1"})
    client.Run(line);
  WaitUntil("the day has gone", [&] { return client.Run("EXISTS uv:20200101") == Integer(0); });
  AwaitInStep(first_, redis_);
  AwaitInStep(second_, first_);
  for (const FootfallProcess* replica : {&first_, &second_}) {
    EXPECT_THAT(replica->Connect().Run("UV.COUNT uv 2020").text,
                testing::HasSubstr(": 2020-01-01."));
  }

  first_.Connect().Run("REPLICAOF NO ONE");
  AwaitInStep(second_, first_);
  EXPECT_EQ(second_.Connect().Run("UV.INFO uv").elements.at(7), Integer(35));
}

TEST_F(SeriesReplicationTest, OurOwnDeletionIsNoLossHoweverNearItsDeadline) {
  StartForSyncs(first_);
  StartForSyncs(second_);
  FollowAndAwait(second_, first_);
  first_.Connect().Pipeline({{"MULTI"},
                             {"PFADD", "uv:20200101", "ann"},
                             {"PEXPIRE", "uv:20200101", "1"},
                             {"DEL", "uv:20200101", "other"},
                             {"EXEC"}});
  AwaitInStep(second_, first_);
  EXPECT_EQ(second_.Connect().Run("UV.COUNT uv 2020"), Null());
}

}  // namespace
}  // namespace footfall::test
