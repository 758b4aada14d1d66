// Snapshot files that pass between Footfall and a real Redis.

#include <filesystem>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "integration/harness/server_process.h"
#include "integration/server_pair.h"

namespace footfall::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// Stores each kind of value, with and without a deadline, in three databases. Returns how many.
int SaveVariedKeys(const ServerProcess& server) {
  const Words values = {"",
                        "ann",
                        "0",
                        "-129",
                        "70000",
                        "9223372036854775807",
                        "0012",
                        "HYLL?",
                        {"\0\r\n", 3},
                        std::string(100'000, 'x')};
  Client client = server.Connect();
  int keys = 0;
  for (const char* database : {"0", "3", "15"}) {
    client.Call({"SELECT", database});
    for (std::size_t i = 0; i < 2 * values.size(); ++i, ++keys) {
      Words set = {"SET", std::to_string(keys), values[i / 2]};
      if (i % 2 == 1) set.insert(set.end(), {"PXAT", std::to_string(7'300'000'000'000 + keys)});
      EXPECT_EQ(client.Call(set), Ok());
    }
    for (const int visitors : {0, 3, 500, 6000}) {
      const std::string key = "uv:" + std::to_string(keys++);
      EXPECT_EQ(client.Call(AddVisitors(key, keys, visitors)), Integer(1));
      if (visitors % 3 == 0) client.Call({"PFCOUNT", key});
      if (visitors % 2 == 0) client.Call({"EXPIREAT", key, "7300000000"});
    }
  }
  EXPECT_EQ(client.Run("SAVE"), Ok());
  return keys;
}

class SnapshotExchangeTest : public testing::TestWithParam<const char*> {
 protected:
  void ExpectLoaded(ServerProcess& writer, ServerProcess& reader) {
    writer.Start({"--rdbcompression", GetParam()});
    const int keys = SaveVariedKeys(writer);
    std::filesystem::copy_file(writer.snapshot_path(), reader.snapshot_path());
    reader.Start();

    ServerPair pair(footfall_.Connect(), redis_.Connect());
    EXPECT_EQ(pair.CompareKeyspaces(), keys);
    // The sketches are not only the same bytes: they go on counting.
    const Words sketches = pair.Compare({"KEYS", "uv:*"}).strings();
    EXPECT_EQ(sketches.size(), 4U);
    for (const std::string& key : sketches) {
      pair.Compare(AddVisitors(key, 10'000, 100));
      pair.Compare({"PFCOUNT", key});
    }
  }

  FootfallProcess footfall_;
  RedisProcess redis_;
};

TEST_P(SnapshotExchangeTest, RedisLoadsOurs) { ExpectLoaded(footfall_, redis_); }

TEST_P(SnapshotExchangeTest, WeLoadRedis) { ExpectLoaded(redis_, footfall_); }

INSTANTIATE_TEST_SUITE_P(Compression, SnapshotExchangeTest, testing::Values("yes", "no"),
                         [](const auto& instance) { return instance.param; });

TEST_F(SnapshotExchangeTest, AHashIsRefusedUnlessItMayBeSkipped) {
  redis_.Start();
  redis_.Connect().Pipeline(
      {{"PFADD", "uv", "ann", "bob"}, {"HSET", "user:1", "a", "b"}, {"SAVE"}});
  std::filesystem::copy_file(redis_.snapshot_path(), footfall_.snapshot_path());

  EXPECT_THAT(footfall_.FailToStart(), AllOf(HasSubstr("\"user:1\""), HasSubstr("hash"),
                                             HasSubstr("skip-unsupported-types")));

  footfall_.Start({"--skip-unsupported-types", "yes"});
  EXPECT_THAT(footfall_.process().Output(), HasSubstr("Left out 1 of type hash"));
  Client client = footfall_.Connect();
  EXPECT_EQ(client.Run("KEYS *"), Array({Bulk("uv")}));
  EXPECT_EQ(client.Run("PFCOUNT uv"), Integer(2));
}

TEST_F(SnapshotExchangeTest, ACutOrDamagedFileStopsTheStartAndIsLeftUntouched) {
  redis_.Start();
  SaveVariedKeys(redis_);
  const std::string whole = ReadFile(redis_.snapshot_path());
  const auto flipped_at = [&](std::size_t offset) {
    std::string bytes = whole;
    bytes[offset] ^= 1;
    return bytes;
  };
  for (const std::string& damaged :
       {std::string(), whole.substr(0, whole.size() / 2), whole.substr(0, whole.size() - 1),
        flipped_at(0), flipped_at(whole.size() / 2), flipped_at(whole.size() - 1)}) {
    WriteFile(footfall_.snapshot_path(), damaged);
    // With a save point, stopping in the usual way would overwrite the file.
    EXPECT_THAT(footfall_.FailToStart({"--save", "1 1"}),
                HasSubstr("cannot load " + footfall_.snapshot_path().string()));
    EXPECT_TRUE(std::filesystem::exists(footfall_.snapshot_path()));
    EXPECT_TRUE(ReadFile(footfall_.snapshot_path()) == damaged);
  }
}

}  // namespace
}  // namespace footfall::test
