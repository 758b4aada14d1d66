#include "unit/formats/rdb/files.h"

namespace footfall::rdb {
namespace {

using testing::HasSubstr;

struct Sample {
  std::string type;
  std::string item;
  std::string header = "REDIS0014";
};

std::string StreamItem(const char* code, int revision) {
  const auto since = [&](int first, const char* fields) { return revision >= first ? fields : ""; };
  return fmt::format(
      "{} 'key' 01 'id' 'block' 02 81 *8 05 {} 01 {} {}", code, since(2, "81 *8 01 00 00 41 00"),
      fmt::format("'group' 81 *8 05 {} 02 *24 01 *24 03 01 'consumer' *8 {} 01 *16 {}",
                  since(2, "02"), since(3, "*8"), since(5, "01 *16")),
      since(4, "40 64 40 64 01 'producer' 01 'message' 81 *8 00 01 00"));
}

std::vector<Sample> Samples() {
  return {
      {"list", "01 'key' 05 'plain' C0 *1 C1 *2 C2 *4 C3 05 06 01 61 62 40 01"},
      {"set", "02 'key' 02 'a' 'b'"},
      {"sorted set", "03 'key' 04 'a' '1.5' 'b' FD 'c' FE 'd' FF"},
      {"hash", "04 'key' 02 'a' '1' 'b' '2'"},
      {"sorted set", "05 'key' 02 'a' *8 'b' *8"},
      {"module value", "07 'key' 81 *8  01 05  02 81 *8  03 *4  04 *8  05 'text'  00"},
      {"hash", "09 'key' 'packed'"},
      {"list", "0A 'key' 80 00 10 00 00 *1048576"},
      {"set", "0B 'key' 'packed'"},
      {"sorted set", "0C 'key' 'packed'"},
      {"hash", "0D 'key' 'packed'"},
      {"list", "0E 'key' 02 'packed' 'packed'"},
      {"stream", StreamItem("0F", 1)},
      {"hash", "10 'key' 'packed'"},
      {"sorted set", "11 'key' 'packed'"},
      {"list", "12 'key' 02 02 'packed' 01 'plain'"},
      {"stream", StreamItem("13", 2)},
      {"set", "14 'key' 'packed'"},
      {"stream", StreamItem("15", 3)},
      {"hash", "16 'key' 02 81 *8 'a' '1' 00 'b' '2'"},
      {"hash", "16 'key' 02 'a' '1' *8 'b' '2' *8", "VALKEY080"},
      {"hash", "16 'key' 01 'a' '1' *8", "VALKEY081"},
      {"hash", "16 'key' 01 00 'a' '1'", "REDIS0081"},
      {"hash", "17 'key' 'packed'"},
      {"hash", "18 'key' *8 02 01 'a' '1' 00 'b' '2'"},
      {"hash", "19 'key' *8 'packed'"},
      {"stream", StreamItem("1A", 4)},
      {"stream", StreamItem("1B", 5)},
      {"array", "1C 'key' 04 00  00 00 'long'  01 01 *8  02 02 *8  81 *8 03 'short'"},
      {"array", "1C 'key' 01 01 41 00  00 03 'x'"},
      {"key metadata", "F3 02 *4 02 07 00 *4 05 'text' 00"},
      {"function library", "F5 'code'"},
      {"module data", "F7 81 *8 02 02 05 'text' 00"},
  };
}

std::string Between(const Sample& sample) {
  return File("00 'before' 'v'" + sample.item + " 00 'after' 'v'", sample.header);
}

TEST(OtherTypesTest, AreSkippedAndCountedOnRequest) {
  for (const Sample& sample : Samples()) {
    SCOPED_TRACE(sample.item);
    const Loaded loaded = Load(Between(sample), kSkipping);
    EXPECT_EQ(loaded.status, absl::OkStatus());
    EXPECT_EQ(loaded.entries, (Entries{{"before", "v"}, {"after", "v"}}));
    EXPECT_EQ(loaded.summary.keys, 2);
    EXPECT_THAT(loaded.summary.skipped, testing::ElementsAre(testing::Pair(sample.type, 1)));
  }
}

TEST(OtherTypesTest, AreOtherwiseRefusedByName) {
  for (const Sample& sample : Samples()) {
    EXPECT_THAT(RefusalOf(Between(sample)), HasSubstr("of type " + sample.type + ","));
  }
}

TEST(OtherTypesTest, TheRefusalNamesTheFirstKeyAndTheSetting) {
  EXPECT_EQ(RefusalOf(File("F5 'code'  FE 03  10 02 61 FF 'packed'  14 'b' 'packed'")),
            "UNIMPLEMENTED: key " + Quoted("a\xFF") +
                " in database 3 is of type hash, which Footfall does not store; to load the "
                "strings and lose the rest, set skip-unsupported-types to yes");
}

TEST(OtherTypesTest, CountsAddUpAcrossEncodings) {
  EXPECT_THAT(Load(File("10 'a' ''  04 'b' 00  14 'c' ''"), kSkipping).summary.skipped,
              testing::ElementsAre(testing::Pair("hash", 2), testing::Pair("set", 1)));
}

TEST(OtherTypesTest, ADeadlineStaysWithItsOwnKey) {
  EXPECT_EQ(
      EntriesOf(File("FC *8 10 'hash' ''  00 'a' ''  FD 01 00 00 00 F3 00 00 'b' ''"), kSkipping),
      (Entries{{"a", ""}, {"b", "", 1000}}));
}

TEST(OtherTypesTest, WhatCannotBePassedOverIsAlwaysRefused) {
  const Sample samples[] = {
      {"key \"key\" in database 0 is of type pre-release module value", "06 'key' *9"},
      {"key \"key\" in database 0 is of type 99", "63 'key' *600000"},
      {"key \"key\" in database 0 is of type 24", "18 'key' *9", "VALKEY080"},
      {"it holds an item of type 240", "F0 *9"},
      {"it holds an item of type 242 of Redis's RDB version 15", "F2 *9", "REDIS0015"},
      {"key \"key\" in database 0 is of type 23 of Valkey's RDB version 81", "17 'key' 'packed'",
       "VALKEY081"},
      {"it holds an item of type pre-release function library", "F6 *9"},
      {"it holds an item of type unfinished slot import", "F3 'job' 01 00 05", "VALKEY080"},
  };
  for (const Sample& sample : samples) {
    EXPECT_EQ(RefusalOf(Between(sample), kSkipping),
              "UNIMPLEMENTED: at offset 19, " + sample.type +
                  ", which Footfall cannot read or pass over, even with skip-unsupported-types");
  }
}

TEST(OtherTypesTest, ASlotImportIsReadIfCommandsFollowToFinishIt) {
  EXPECT_EQ(EntriesOf(File("F3 'job' 02 00 05 4C E4 4C E4  00 'k' 'v'", "VALKEY080"),
                      {.commands_may_follow = true}),
            (Entries{{"k", "v"}}));
}

}  // namespace
}  // namespace footfall::rdb
