// What a replica answers before it is in step. A long repl-diskless-sync-delay holds it there.
#include <string>

#include <fmt/core.h>

#include "replication/links.h"

namespace footfall::test {
namespace {

class FirstSyncTest : public testing::Test {
 protected:
  void StartPrimary(std::string_view flags = "") {
    primary_.Start(Split(fmt::format("--repl-diskless-sync-delay 3600 {}", flags)));
    ASSERT_EQ(primary_.Connect().Run("UV.ADD uv:{shop} 2020-01-01 ann bob"), Ok());
  }
  void SetSyncDelay(int seconds) {
    ASSERT_EQ(
        primary_.Connect().Run(fmt::format("CONFIG SET repl-diskless-sync-delay {}", seconds)),
        Ok());
  }
  void FinishSync() {
    SetSyncDelay(0);
    AwaitInStep(replica_, primary_);
  }
  Words FlagsToFollow() const {
    return {"--appendonly", "yes", "--replicaof", fmt::format("127.0.0.1 {}", primary_.port())};
  }

  const std::string count_ = "UV.COUNT uv:{shop} 2020-01";
  const Reply no_copy_ = Err("MASTERDOWN This replica has no copy of its primary's data yet");
  FootfallProcess primary_;
  FootfallProcess replica_;
};

TEST_F(FirstSyncTest, AReplicaWithNoCopyGivesNoCounts) {
  StartPrimary();
  replica_.Start(FlagsToFollow());
  Client client = replica_.Connect();
  for (const char* line : {count_.c_str(), "UV.TREND uv:{shop} 2020-01 DAY", "UV.TOP uv* 2020-01",
                           "UV.SERIES 0", "UV.INFO uv:{shop}", "UV.REPORT uv:{shop} 2020-01"}) {
    EXPECT_EQ(client.Run(line), no_copy_) << line;
  }
  EXPECT_EQ(client.Pipeline({{"MULTI"}, Split(count_), {"EXEC"}}).back(), Array({no_copy_}));
  EXPECT_THAT(client.Run("EVAL \"return redis.call('uv.count', 'uv', 'all')\" 0").text,
              testing::StartsWith("MASTERDOWN"));
  EXPECT_EQ(client.Run("PFCOUNT uv:{shop}:20200101"), Integer(0));
  EXPECT_EQ(client.Run("PING"), Simple("PONG"));

  FinishSync();
  EXPECT_EQ(client.Run(count_), Integer(2));
  primary_.Stop();
  replica_.Restart();
  EXPECT_EQ(replica_.Connect().Run(count_), Integer(2));
}

TEST_F(FirstSyncTest, AFormerPrimaryServesItsOwnDataIfItHasAny) {
  StartPrimary();
  replica_.Start();
  Client client = replica_.Connect();
  Follow(replica_, primary_.port());
  EXPECT_EQ(client.Run(count_), no_copy_);
  ASSERT_EQ(client.Run("REPLICAOF NO ONE"), Ok());
  EXPECT_EQ(client.Run(count_), Null());
  ASSERT_EQ(client.Run("UV.ADD uv:{shop} 2020-01-01 ann"), Ok());
  Follow(replica_, primary_.port());
  EXPECT_EQ(client.Run(count_), Integer(1));
}

TEST_F(FirstSyncTest, InAClusterItSendsReadersToItsPrimary) {
  const std::string flags = fmt::format(
      "--bind 127.0.0.1 --appendonly yes --cluster-enabled yes "
      "--cluster-group 'a 0-16383 127.0.0.1:{} 127.0.0.1:{}'",
      primary_.port(), replica_.port());
  const Reply moved = Err(fmt::format("MOVED 3808 127.0.0.1:{}", primary_.port()));
  const auto read = [&](const std::string& line) {
    return replica_.Connect().Pipeline({{"READONLY"}, Split(line)}).back();
  };
  StartPrimary(flags);
  replica_.Start(Split(flags));
  EXPECT_EQ(read(count_), moved);
  EXPECT_EQ(read("PFCOUNT uv:{shop}:20200101"), moved);
  FinishSync();
  EXPECT_EQ(read(count_), Integer(2));

  // Its old copy serves only while there is no primary to ask.
  SetSyncDelay(3600);
  replica_.Restart();
  WaitUntil("it redirects", [&] { return read(count_) == moved; });
  primary_.Kill();
  WaitUntil("it serves its copy", [&] { return read(count_) == Integer(2); });
}

}  // namespace
}  // namespace footfall::test
