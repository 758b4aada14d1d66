#include "support/command_fixture.h"

namespace footfall::test {
namespace {

using InfoTest = CommandTest;

TEST_F(InfoTest, SectionsAreChosenByName) {
  EXPECT_EQ(Run("INFO keyspace CLUSTER"),
            Bulk("# Cluster\r\ncluster_enabled:0\r\n\r\n# Keyspace\r\n"));
  EXPECT_EQ(Run("INFO nonsense"), Bulk(""));
  EXPECT_EQ(InfoField(Run("INFO everything"), "role"), "master");
}

TEST_F(InfoTest, KeyspaceFiguresAreExact) {
  Run("SET a 1 EX 10");
  Run("SET b 1 EX 30");
  Run("SET c 1");
  EXPECT_EQ(Info("db0"), "keys=3,expires=2,avg_ttl=20000");
  EXPECT_EQ(Info("db1"), "");
  clock().Advance(11s);
  Run("MGET a b c");
  EXPECT_EQ(Info("keyspace_hits"), "2");
  EXPECT_EQ(Info("keyspace_misses"), "1");
  EXPECT_EQ(Info("expired_keys"), "1");
  Run("CONFIG RESETSTAT");
  EXPECT_EQ(Info("expired_keys"), "0");
}

TEST_F(InfoTest, UsedMemoryFollowsTheData) {
  AddVisitors("uv", "v", 100'000);
  EXPECT_NEAR(std::stod(Info("used_memory")), 8600, 400);
  EXPECT_THAT(Info("used_memory_human"), testing::MatchesRegex("8\\.[0-9][0-9]K"));
  Run("FLUSHALL");
  EXPECT_EQ(Info("used_memory_human"), "0B");
}

}  // namespace
}  // namespace footfall::test
