#include "support/command_fixture.h"

namespace footfall::test {
namespace {

using DatabaseCommandTest = CommandTest;
using testing::UnorderedElementsAre;

TEST_F(DatabaseCommandTest, KeysAndScanFilterByPatternAndType) {
  Run("MSET uv:1 a uv:2 b pv:1 c \"\" d");
  EXPECT_THAT(Run("KEYS uv:*").strings(), UnorderedElementsAre("uv:1", "uv:2"));
  EXPECT_EQ(Run("KEYS *").elements.size(), 4);
  EXPECT_EQ(Run("SCAN 0 MATCH p* TYPE String"), Array({Bulk("0"), Array({Bulk("pv:1")})}));
  EXPECT_EQ(Run("SCAN 0 TYPE hash"), Array({Bulk("0"), Array({})}));
}

TEST_F(DatabaseCommandTest, ScanRefusesBadArguments) {
  EXPECT_EQ(Run("SCAN -1"), Err("ERR invalid cursor"));
  EXPECT_EQ(Run("SCAN 18446744073709551616"), Err("ERR invalid cursor"));
  EXPECT_EQ(Run("SCAN 0 COUNT 0"), kSyntaxError);
  EXPECT_EQ(Run("SCAN 0 MATCH"), kSyntaxError);
}

TEST_F(DatabaseCommandTest, ScanKeepsItsGuaranteeWhileTheKeyspaceGrowsAndShrinks) {
  Words lasting;
  for (int i = 0; i < 300; ++i)
    RunWords({"SET", lasting.emplace_back(fmt::format("kept{}", i)), "v"});
  Words seen;
  std::string cursor = "0";
  for (int page = 0; page == 0 || cursor != "0"; ++page) {
    const Reply reply = RunWords({"SCAN", cursor, "MATCH", "kept*", "COUNT", "40"});
    cursor = reply.elements[0].text;
    for (const Reply& name : reply.elements[1].elements) seen.push_back(name.text);
    Words churn = {page % 2 == 0 ? "MSET" : "DEL"};
    for (int i = 0; i < 6000; ++i) churn.push_back(std::to_string(i));
    RunWords(churn);
  }
  std::ranges::sort(seen);
  std::ranges::sort(lasting);
  EXPECT_EQ(seen, lasting);
}

TEST_F(DatabaseCommandTest, FlushAndSwapActOnWholeDatabases) {
  Run("MSET a 1 b 2");
  EXPECT_EQ(Run("SWAPDB 0 5"), Ok());
  Run("SET c 3");
  EXPECT_EQ(Run("FLUSHDB NOW"), kSyntaxError);
  EXPECT_EQ(Run("DBSIZE"), Integer(1));
  EXPECT_EQ(Run("FLUSHDB ASYNC"), Ok());
  EXPECT_EQ(Run("DBSIZE"), Integer(0));
  Run("SELECT 5");
  EXPECT_EQ(Run("DBSIZE"), Integer(2));
  EXPECT_EQ(Run("SWAPDB 5 16"), Err("ERR DB index is out of range"));
  EXPECT_EQ(Run("FLUSHALL"), Ok());
  EXPECT_EQ(Run("RANDOMKEY"), Null());
}

}  // namespace
}  // namespace footfall::test
