#include "support/command_fixture.h"

namespace footfall::test {
namespace {

using DumpTest = CommandTest;

TEST_F(DumpTest, RestoreGivesBackWhatWasDumped) {
  Run("SET counter 31337");
  AddVisitors("sparse", "v", 10);
  AddVisitors("dense", "v", 30'000);
  for (const std::string key : {"counter", "sparse", "dense"}) {
    EXPECT_EQ(RunWords({"RESTORE", "twin", "0", RunWords({"DUMP", key}).text, "REPLACE"}), Ok());
    EXPECT_EQ(Run("GET twin"), RunWords({"GET", key}));
  }
  EXPECT_EQ(Run("DUMP missing"), Null());
}

TEST_F(DumpTest, RestoreSetsTheDeadline) {
  Run("SET k v");
  const std::string payload = Run("DUMP k").text;
  RunWords({"RESTORE", "a", "5000", payload});
  RunWords({"RESTORE", "b", "1800000006000", payload, "ABSTTL"});
  EXPECT_EQ(RunWords({"RESTORE", "k", "1", payload, "ABSTTL", "REPLACE"}), Ok());
  EXPECT_EQ(Run("TTL a"), Integer(5));
  EXPECT_EQ(Run("TTL b"), Integer(6));
  EXPECT_EQ(Run("EXISTS k"), Integer(0));
}

TEST_F(DumpTest, AFailedRestoreKeepsTheOldValue) {
  Run("SET k kept");
  const std::string payload = Run("DUMP k").text;
  EXPECT_EQ(RunWords({"RESTORE", "k", "0", payload}),
            Err("BUSYKEY Target key name already exists."));
  EXPECT_EQ(RunWords({"RESTORE", "k", "0", payload.substr(2), "REPLACE"}),
            Err("ERR DUMP payload version or checksum are wrong"));
  EXPECT_EQ(RunWords({"RESTORE", "k", "-1", payload, "REPLACE"}),
            Err("ERR Invalid TTL value, must be >= 0"));
  EXPECT_EQ(RunWords({"RESTORE", "k", "9223372036854775807", payload, "REPLACE"}),
            Err("ERR invalid expire time in 'restore' command"));
  EXPECT_EQ(Run("GET k"), Bulk("kept"));
}

}  // namespace
}  // namespace footfall::test
