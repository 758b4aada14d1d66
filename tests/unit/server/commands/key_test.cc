#include "support/command_fixture.h"

namespace footfall::test {
namespace {

using KeyTest = CommandTest;

TEST_F(KeyTest, RepeatedKeysCountEachTimeButAreDeletedOnce) {
  Run("PFADD uv ann");
  EXPECT_EQ(Run("TYPE uv"), Simple("string"));
  EXPECT_EQ(Run("EXISTS uv uv other"), Integer(2));
  EXPECT_EQ(Run("UNLINK uv uv other"), Integer(1));
  EXPECT_EQ(Run("TYPE uv"), Simple("none"));
}

TEST_F(KeyTest, RenameCarriesTheSourcesDeadlineOrItsLack) {
  Run("MSET plain 1 window 2");
  Run("SET timed 3 EX 50");
  EXPECT_EQ(Run("RENAME timed window"), Ok());
  EXPECT_EQ(Run("TTL window"), Integer(50));
  EXPECT_EQ(Run("RENAMENX plain window"), Integer(0));
  EXPECT_EQ(Run("RENAME plain window"), Ok());
  EXPECT_EQ(Run("TTL window"), Integer(-1));
  EXPECT_EQ(Run("MGET plain timed window"), Array({Null(), Null(), Bulk("1")}));
}

TEST_F(KeyTest, AKeyOntoItselfIsKept) {
  Run("SET k v");
  EXPECT_EQ(Run("RENAME k k"), Ok());
  EXPECT_EQ(Run("RENAMENX k k"), Integer(0));
  EXPECT_EQ(Run("COPY k k REPLACE"), Err("ERR source and destination objects are the same"));
  EXPECT_EQ(Run("MOVE k 0"), Err("ERR source and destination objects are the same"));
  EXPECT_EQ(Run("GET k"), Bulk("v"));
  EXPECT_EQ(Run("RENAME ghost ghost"), Err("ERR no such key"));
}

TEST_F(KeyTest, ACopyIsIndependent) {
  AddVisitors("uv", "v", 20'000);
  const Reply before = Run("GET uv");
  Run("SET spare taken");
  EXPECT_EQ(Run("COPY uv spare"), Integer(0));
  EXPECT_EQ(Run("COPY uv spare REPLACE"), Integer(1));
  AddVisitors("spare", "w", 1000);
  EXPECT_EQ(Run("GET uv"), before);
  EXPECT_NE(Run("GET spare"), before);
}

TEST_F(KeyTest, MoveAndCopyReachOtherDatabases) {
  Run("SET k v EX 50");
  EXPECT_EQ(Run("COPY k k DB 1"), Integer(1));
  EXPECT_EQ(Run("MOVE k 1"), Integer(0));
  EXPECT_EQ(Run("MOVE k 16"), Err("ERR DB index is out of range"));
  EXPECT_EQ(Run("MOVE k 2"), Integer(1));
  EXPECT_EQ(Run("EXISTS k"), Integer(0));
  for (const char* select : {"SELECT 1", "SELECT 2"}) {
    Run(select);
    EXPECT_EQ(Run("TTL k"), Integer(50));
  }
}

}  // namespace
}  // namespace footfall::test
