// What a sound log holds, and what a start makes of it.

#include <chrono>
#include <filesystem>
#include <string>
#include <thread>

#include <gmock/gmock.h>

#include "durability/contents.h"
#include "durability/log_files.h"
#include "integration/server_pair.h"

namespace footfall::test {
namespace {

class LogReplayTest : public testing::Test {
 protected:
  static void RunAll(Client& client, std::initializer_list<const char*> lines) {
    for (const char* line : lines) EXPECT_NE(client.Run(line).type, '-') << line;
  }

  void SaveOnlyASnapshot() {
    server_.Start();
    Client client = server_.Connect();
    RunAll(client, {"PFADD uv ann bob", "SELECT 3", "SET hits 7 EX 86400", "SAVE"});
  }

  void ExpectSameAfterACrash(const Words& flags) {
    const Contents before = ReadContents(server_.Connect());
    server_.Kill();
    server_.Start(flags);
    EXPECT_EQ(CompareContents(before, ReadContents(server_.Connect())), absl::OkStatus());
  }

  const Words with_log_ = {"--appendonly", "yes"};
  FootfallProcess server_;
};

TEST_F(LogReplayTest, AStartWithALogBesideOnlyASnapshotKeepsItsData) {
  SaveOnlyASnapshot();
  ExpectSameAfterACrash(with_log_);
  std::filesystem::remove(server_.snapshot_path());
  EXPECT_EQ(server_.Connect().Run("PFADD uv cy"), Integer(1));
  ExpectSameAfterACrash(with_log_);
  EXPECT_EQ(server_.Connect().Run("PFCOUNT uv"), Integer(3));
}

TEST_F(LogReplayTest, TurningTheLogOnKeepsEarlierAndLaterWrites) {
  SaveOnlyASnapshot();
  Client client = server_.Connect();
  RunAll(client, {"INCR unsaved", "CONFIG SET appendonly yes", "INCR unsaved"});
  AwaitRewrite(client);
  EXPECT_EQ(client.Run("INCR unsaved"), Integer(3));
  std::filesystem::remove(server_.snapshot_path());
  ExpectSameAfterACrash(with_log_);
}

TEST_F(LogReplayTest, ACrashJustAfterTurningTheLogOnKeepsTheSnapshotsData) {
  SaveOnlyASnapshot();
  const Contents saved = ReadContents(server_.Connect());
  EXPECT_EQ(server_.Connect().Run("CONFIG SET appendonly yes"), Ok());
  server_.Kill();
  server_.Start(with_log_);
  EXPECT_EQ(CompareContents(saved, ReadContents(server_.Connect())), absl::OkStatus());
}

TEST_F(LogReplayTest, TurningTheLogOffAndOnKeepsTheWritesBetween) {
  server_.Start(with_log_);
  Client client = server_.Connect();
  RunAll(client, {"APPEND log a", "CONFIG SET appendonly no", "APPEND log b",
                  "CONFIG SET appendonly yes", "APPEND log c"});
  AwaitRewrite(client);
  EXPECT_EQ(client.Run("APPEND log d"), Integer(4));
  ExpectSameAfterACrash(with_log_);
}

TEST_F(LogReplayTest, NoVisitorIdIsInAnyFile) {
  server_.Start(Split("--appendonly yes --rdbcompression no"));
  Client client = server_.Connect();
  const auto expect_no_id = [&] {
    std::string all;
    for (const auto& [path, bytes] : ReadStoredFiles(server_)) all += bytes;
    EXPECT_NE(all.find("uv:script"), std::string::npos);
    EXPECT_EQ(all.find("visitor-"), std::string::npos);
  };
  client.Pipeline({AddVisitors("uv:tiny", 0, 1),
                   AddVisitors("uv:dense", 0, 5000),
                   {"MULTI"},
                   AddVisitors("uv:transaction", 0, 100),
                   {"EXEC"},
                   {"EVAL", "redis.call('PFADD', KEYS[1], ARGV[1])", "1", "uv:script", "visitor-1"},
                   {"EVAL", "redis.call('PFADD', 'uv:script', 'visitor-2')", "0"}});
  EXPECT_EQ(client.Run("PFCOUNT uv:script"), Integer(2));
  expect_no_id();
  Rewrite(client);
  EXPECT_EQ(client.Run("SAVE"), Ok());
  expect_no_id();
}

TEST_F(LogReplayTest, ARepeatVisitWritesNothing) {
  server_.Start(with_log_);
  Client client = server_.Connect();
  EXPECT_EQ(client.Call(AddVisitors("uv", 0, 100)), Integer(1));
  const StoredFiles before = ReadStoredFiles(server_);
  EXPECT_EQ(client.Call(AddVisitors("uv", 0, 100)), Integer(0));
  EXPECT_EQ(client.Run("PFCOUNT uv").type, ':');
  server_.Stop();
  EXPECT_TRUE(ReadStoredFiles(server_) == before);
}

TEST_F(LogReplayTest, DeadlinesDoNotRestart) {
  server_.Start(with_log_);
  Client client = server_.Connect();
  RunAll(client, {"SET a 1 EX 1000", "SET b 1 PX 1000000", "SETEX c 1000 1", "PSETEX d 1000000 1",
                  "MSET e 1 f 1 g 1 h 1", "EXPIRE e 1000", "PEXPIRE f 1000000", "GETEX g EX 1000",
                  "EVAL \"redis.call('EXPIRE', 'h', 1000)\" 0", "INCRBYFLOAT a 0.5"});
  EXPECT_EQ(client.Call({"RESTORE", "i", "1000000", client.Run("DUMP a").text}), Ok());
  EXPECT_THAT(client.Info("db0"), testing::StartsWith("keys=9,expires=9"));
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  ExpectSameAfterACrash(with_log_);
}

// The parameter says whether the deadlines are in the base, or among the changes.
class LapsedDeadlineTest : public LogReplayTest, public testing::WithParamInterface<bool> {
 protected:
  // False if the machine was too slow to do it all within `lifetime`.
  bool WriteKeysThatLapse(ServerProcess& writer, std::chrono::milliseconds lifetime) {
    Client client = writer.Connect();
    RunAll(client, {"FLUSHALL", "MSET counter 1 kept 1 extended 1 renamed 1 target 1",
                    "PFADD day ann bob"});
    for (const char* key : {"counter", "kept", "extended", "renamed", "day"}) {
      client.Call({"PEXPIRE", key, std::to_string(lifetime.count())});
    }
    if (GetParam()) Rewrite(client);
    for (const char* line : {"INCR counter", "INCR kept", "PERSIST kept", "EXPIRE extended 86400",
                             "RENAME renamed target", "PFMERGE week day"}) {
      client.Run(line);
    }
    // Its deadline was the first.
    return client.Run("PTTL counter").integer() > 0;
  }

  void ExpectReplayed(ServerProcess& writer, ServerProcess& reader) {
    // Under everysec, Redis holds acknowledged writes back while it syncs, so a kill can lose them.
    const Words flags = Split("--appendonly yes --appendfsync no");
    writer.Start(flags);
    std::chrono::milliseconds lifetime(100);
    while (!WriteKeysThatLapse(writer, lifetime)) {
      ASSERT_LT(lifetime *= 2, kPatience);
    }
    writer.Kill();
    WriteStoredFiles(reader, ReadStoredFiles(writer));
    std::this_thread::sleep_for(lifetime + std::chrono::milliseconds(2));

    // At the second start, the new counter must not be taken for the one that lapsed.
    for (const int start : {1, 2}) {
      reader.Start(flags);
      Client client = reader.Connect();
      EXPECT_EQ(client.Run("MGET kept extended renamed target day"),
                Array({Bulk("2"), Bulk("1"), Null(), Null(), Null()}));
      EXPECT_EQ(client.Run("PFCOUNT week"), Integer(2));
      EXPECT_EQ(client.Run("INCR counter"), Integer(start));
      EXPECT_EQ(client.Run("TTL counter"), Integer(-1));
      reader.Kill();
    }
  }

  RedisProcess redis_;
};

TEST_P(LapsedDeadlineTest, AKeyIsGoneUnlessALaterChangeSparedIt) {
  ExpectReplayed(server_, server_);
}

TEST_P(LapsedDeadlineTest, TheSameHoldsWhenRedisReplaysOurLog) { ExpectReplayed(server_, redis_); }

TEST_P(LapsedDeadlineTest, TheSameHoldsWhenWeReplayRedisLog) { ExpectReplayed(redis_, server_); }

INSTANTIATE_TEST_SUITE_P(InTheBase, LapsedDeadlineTest, testing::Bool(),
                         testing::PrintToStringParamName());

TEST_F(LogReplayTest, AKeyThatLapsedAndWasWrittenAgainStartsAfresh) {
  server_.Start(with_log_);
  Client client = server_.Connect();
  RunAll(client, {"SET hits 100 PX 1", "PFADD uv ann", "PEXPIRE uv 1"});
  std::this_thread::sleep_for(std::chrono::milliseconds(3));
  EXPECT_EQ(client.Run("INCR hits"), Integer(1));
  EXPECT_EQ(client.Run("PFADD uv bob"), Integer(1));
  ExpectSameAfterACrash(with_log_);
}

}  // namespace
}  // namespace footfall::test
