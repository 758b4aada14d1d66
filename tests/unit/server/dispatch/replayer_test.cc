// What Redis and Valkey put in a log or a stream, and Footfall does not offer to clients.
#include "server/dispatch/replayer.h"

#include <initializer_list>
#include <string>
#include <vector>

#include "support/command_fixture.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAre;

class ReplayerTest : public CommandTest {
 protected:
  absl::Status ReplayWords(const Words& words) {
    replayer_.BeginBatch();
    return replayer_.Run(std::vector<std::string_view>(words.begin(), words.end()));
  }
  absl::Status Replay(std::string_view line) { return ReplayWords(Split(line)); }
  void ReplayAll(std::initializer_list<std::string_view> lines) {
    for (const std::string_view line : lines) EXPECT_EQ(Replay(line), absl::OkStatus()) << line;
  }
  bool IsLeftOut(const Words& words) { return replayer_.MayLeaveOut(ReplayWords(words)); }
  Words Keys() { return Run("KEYS *").strings(); }

  // Of version 14, with no checksum.
  static std::string Payload(const std::string& body) {
    return body + '\x0e' + std::string(9, '\0');
  }

  dispatch::Replayer replayer_{services()};
};

TEST_F(ReplayerTest, RestoreAskingIsRestore) {
  Run("PFADD source ann bob");
  const std::string payload = Run("DUMP source").text;
  EXPECT_EQ(ReplayWords({"RESTORE-ASKING", "replayed", "0", payload}), absl::OkStatus());
  EXPECT_EQ(RunWords({"RESTORE-ASKING", "sent", "5000", payload}), Ok());
  EXPECT_EQ(Run("PFCOUNT replayed"), Integer(2));
  EXPECT_EQ(Run("TTL sent"), Integer(5));
}

// The slots of a, b and c are 15495, 3300 and 7365.
TEST_F(ReplayerTest, TheKeysOfSlotsThatAreTrimmedOrFlushedGo) {
  const std::string untagged_slot = std::to_string(keyspace::SlotOf("uv:20270115"));
  ReplayAll({"MSET {a}1 v {a}2 v b v c v", "PFADD uv:20270115 ann", "SELECT 1", "SET a v"});
  EXPECT_EQ(Replay(fmt::format("TRIMSLOTS RANGES 2 15000 15495 {0} {0}", untagged_slot)),
            absl::OkStatus());
  EXPECT_THAT(Keys(), UnorderedElementsAre("b", "c"));
  ReplayAll({"CLUSTER FLUSHSLOT 3300 ASYNC", "SET later v"});
  EXPECT_EQ(Keys(), Words{"c"});
  Run("SELECT 1");
  EXPECT_EQ(Keys(), Words{"later"});
}

TEST_F(ReplayerTest, AnImportOfSlotsLeavesWhatItsOwnCommandsDo) {
  ReplayAll({"CLUSTER SYNCSLOTS ESTABLISH SOURCE node NAME one SLOTSRANGE 15495 15495", "SET a v",
             "CLUSTER SYNCSLOTS FINISH STATE SUCCESS NAME one MESSAGE ''",
             "CLUSTER SYNCSLOTS ESTABLISH SOURCE node NAME two SLOTSRANGE 3300 3300", "SET b v",
             "UNLINK b", "CLUSTER SYNCSLOTS FINISH STATE FAILED NAME two MESSAGE lost",
             "CLUSTER SYNCSLOTS CONF ASM-TASK task"});
  EXPECT_EQ(ReplayWords({"FUNCTION", "RESTORE", Payload(""), "REPLACE"}), absl::OkStatus());
  EXPECT_EQ(Keys(), Words{"a"});
}

TEST_F(ReplayerTest, WrongArgumentsAreRefusedAndChangeNothing) {
  Configure("skip-unsupported-types", "yes");
  Run("SET a v");
  for (const char* line :
       {"TRIMSLOTS", "TRIMSLOTS RANGES 2 0 16383", "TRIMSLOTS RANGES 1 0 16384",
        "TRIMSLOTS RANGES 1 0 16383 5", "TRIMSLOTS RANGES 1 9 8", "CLUSTER FLUSHSLOT x",
        "SETBIT a -1 1", "SETBIT a 99999999999999 1", "BITFIELD a SET i65 0 1", "BITFIELD a SET u8",
        "BITFIELD a SET '' 0 1", "BITOP NAND a a"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(Replay(line))) << line;
  }
  EXPECT_EQ(Run("GET a"), Bulk("v"));
}

// The other bitmap commands are compared with a real Redis, which may be too old for these.
TEST_F(ReplayerTest, TheNewerBitOperationsAreRepeated) {
  ReplayAll({R"(MSET x "\xf0" y "\xcc" z "\xaa\x01")", "BITOP DIFF diff x y z",
             "BITOP DIFF1 diff1 x y z", "BITOP ANDOR andor x y z", "BITOP ONE one x y z"});
  EXPECT_EQ(Run("MGET diff diff1 andor one").strings(),
            Split(R"("\x10\x00" "\x0e\x01" "\xe0\x00" "\x16\x01")"));
}

TEST_F(ReplayerTest, WhatMayChangeAStringIsNeverLeftOut) {
  Configure("skip-unsupported-types", "yes");
  Run("SET text v");
  EXPECT_THAT(Message(Replay("SETFANCY new v")), HasSubstr("may change a string"));
  EXPECT_FALSE(IsLeftOut(Split("SETFANCY new v")));
  EXPECT_FALSE(IsLeftOut(Split("MODULE.CAS text v w")));
  EXPECT_FALSE(IsLeftOut({"RESTORE", "unknown-type", "0", Payload("\x63\x01v")}));
  EXPECT_FALSE(IsLeftOut({"RESTORE", "with-metadata", "0", Payload({"\xf3\0\0\x01v", 5})}));

  EXPECT_TRUE(IsLeftOut(Split("JSON.SET document $ 1")));
  EXPECT_TRUE(IsLeftOut(Split("LPUSH list text")));
  EXPECT_EQ(Keys(), Words{"text"});
}

TEST_F(ReplayerTest, AStringGoesWhenACommandThatIsLeftOutReplacesIt) {
  Configure("skip-unsupported-types", "yes");
  Run("MSET a v b v c v d v kept v");
  for (const char* line : {"SUNIONSTORE a set", "SORT list STORE b BY store GET kept",
                           "GEORADIUSBYMEMBER places store 1 km STOREDIST c"}) {
    EXPECT_TRUE(IsLeftOut(Split(line))) << line;
  }
  EXPECT_TRUE(IsLeftOut({"RESTORE-ASKING", "d", "0", Payload("\x02\x01\x01v"), "REPLACE"}));
  EXPECT_EQ(Keys(), Words{"kept"});
}

}  // namespace
}  // namespace footfall::test
