// Logs that pass between Footfall and a real Redis.

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "durability/contents.h"
#include "durability/every_write.h"
#include "durability/log_files.h"

namespace footfall::test {
namespace {

class LogExchangeTest : public testing::Test {
 protected:
  // Starts `server` on the files that the last one left, and checks that it has the same keys.
  void TakeOver(ServerProcess& server) {
    SCOPED_TRACE(fmt::format("turn {}", ++turn_));
    Words flags = Split("--appendonly yes --appendfsync no");
    if (&server == &redis_) flags.insert(flags.end(), {"--aof-use-rdb-preamble", redis_preamble_});
    if (!files_.empty()) WriteStoredFiles(server, files_);
    server.Start(flags);
    EXPECT_EQ(CompareContents(contents_, ReadContents(server.Connect())), absl::OkStatus());
  }

  void HandOver(ServerProcess& server) {
    contents_ = ReadContents(server.Connect());
    EXPECT_GT(contents_.size(), 100U);
    server.Stop();
    files_ = ReadStoredFiles(server);
  }

  // Writes, or writes on both sides of a rewrite.
  void TakeTurn(ServerProcess& server, bool rewrites) {
    TakeOver(server);
    if (rewrites) {
      workload_.Run(server);
      Client client = server.Connect();
      Rewrite(client);
    }
    workload_.Run(server);
    HandOver(server);
  }

  void ExpectReplayed(ServerProcess& writer, ServerProcess& reader) {
    TakeOver(writer);
    workload_.Run(writer);
    ASSERT_EQ(writer.Connect().Run("FLUSHALL"), Ok());
    workload_.Run(writer);
    HandOver(writer);
    for (const bool rewritten : {false, true}) {
      if (rewritten) TakeTurn(writer, /*rewrites=*/true);
      TakeOver(reader);
      reader.Stop();
    }
  }

  FootfallProcess footfall_;
  RedisProcess redis_;
  std::string redis_preamble_ = "yes";
  EveryWrite workload_;
  StoredFiles files_;
  Contents contents_;
  int turn_ = 0;
};

TEST_F(LogExchangeTest, RedisReplaysOurLogBeforeAndAfterARewrite) {
  ExpectReplayed(footfall_, redis_);
}

TEST_F(LogExchangeTest, RedisReplaysVisitsAndRollUpsAsPlainCommands) {
  footfall_.Start(
      Split("--appendonly yes --series '* keep-days 7 keep-weeks 9 all-time yes "
            "count-views yes'"));
  Client client = footfall_.Connect();
  for (int page = 0; page < 30; ++page) {
    client.Run(fmt::format("UV.ADD uv:{} * ann bob {}", page, page));
  }
  const std::string sketch = client.Run("UV.SKETCH uv:0 2d").text;
  EXPECT_EQ(client.Call({"UV.MERGE", "uv:merged", "*", sketch}), Ok());
  for (const std::string& day : client.Run("KEYS uv:*").strings())
    client.Call({"PEXPIRE", day, "1"});
  WaitUntil("the days roll up", [&] { return client.Info("expired_keys") == "31"; });
  EXPECT_EQ(client.Run("PFCOUNT uv:merged:all"), Integer(3));
  HandOver(footfall_);
  TakeOver(redis_);
}

class RedisLogTest : public LogExchangeTest, public testing::WithParamInterface<const char*> {
 protected:
  RedisLogTest() { redis_preamble_ = GetParam(); }
};

TEST_P(RedisLogTest, WeReplayItBeforeAndAfterARewrite) { ExpectReplayed(redis_, footfall_); }

TEST_P(RedisLogTest, TheTwoTakeTurnsOnOneLog) {
  TakeTurn(footfall_, /*rewrites=*/false);
  TakeTurn(redis_, /*rewrites=*/false);
  TakeTurn(footfall_, /*rewrites=*/false);
  TakeTurn(redis_, /*rewrites=*/true);
  TakeTurn(footfall_, /*rewrites=*/false);
  TakeTurn(footfall_, /*rewrites=*/true);
  TakeOver(redis_);
}

INSTANTIATE_TEST_SUITE_P(Preamble, RedisLogTest, testing::Values("yes", "no"),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace footfall::test
