#include "unit/formats/rdb/files.h"

namespace footfall::rdb {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view kStringItems =
    "FA 'redis-bits' C0 40  FE 00  FB 03 01  F4 01 02 03  FC *8 F8 05 00 'a' 'plain'"
    "FD *4 F9 07 00 C1 *2 C2 *4  FE 01  00 'b' C3 05 06 01 61 62 40 01  00 'c' 40 40 *64";
constexpr std::string_view kOtherItems =
    "F5 'code'  04 'hash' 01 'f' 'v'  07 'module' 01 02 07 05 'x' 00  1C 'array' 01 00 00 01 *8 "
    "0F 'stream' 01 'id' 'block' 01 01 01 01 'g' 01 01 01 *16 *8 01 00  00 'k' 'v'";

TEST(DamageTest, AFileCutAnywhereIsRefusedWithItsSize) {
  for (const std::string& file : {File(kStringItems), File(kOtherItems)}) {
    ASSERT_EQ(RefusalOf(file, kSkipping), "OK");
    for (std::size_t size = 1; size < file.size(); ++size) {
      ASSERT_THAT(RefusalOf(file.substr(0, size)),
                  testing::AllOf(StartsWith("DATA_LOSS: cut short"),
                                 HasSubstr(fmt::format("it ends at offset {},", size))));
    }
  }
  EXPECT_EQ(RefusalOf(""), "DATA_LOSS: cut short: it is empty");
}

TEST(DamageTest, AnyFlippedBitIsRefusedAndNeverTakenForAnUnsupportedType) {
  for (const std::string& sound : {File(kStringItems), File(kOtherItems, "REDIS0014")}) {
    for (std::size_t bit = 0; bit < sound.size() * 8; ++bit) {
      std::string file = sound;
      file[bit / 8] = static_cast<char>(file[bit / 8] ^ (1 << bit % 8));
      for (const ReadOptions& options : {ReadOptions{}, kSkipping}) {
        const absl::Status status = Load(file, options).status;
        const bool other_version = bit / 8 < 9 && absl::IsUnimplemented(status);
        ASSERT_TRUE(absl::IsDataLoss(status) || other_version) << bit << ": " << status;
      }
    }
  }
}

TEST(DamageTest, MessagesGiveTheOffsetAndTheCause) {
  std::string changed = File("00 'k' 'v'");
  changed[13] = 'w';
  EXPECT_EQ(RefusalOf(changed),
            "DATA_LOSS: damaged: the checksum at offset 15 does not match the data");

  const std::pair<const char*, const char*> cases[] = {
      {"00 'k' 82", "12: no length starts with the byte 0x82"},
      {"00 'k' C4", "12: no length starts with the byte 0xc4"},
      {"FE C0 01", "10: no length starts with the byte 0xc0"},
      {"FE 81 00 00 00 01 00 00 00 00", "10: there is no database 4294967296"},
      {"00 'k' C3 02 02 00 61", "12: a compressed string does not expand to its declared length"},
      {"00 'k' C3 02 03 20 05", "12: a compressed string does not expand to its declared length"},
      {"00 'k' C3 00 00", "12: a compressed string claims to expand from 0 to 0 bytes"},
      {"00 'k' C3 00 01", "12: a compressed string claims to expand from 0 to 1 bytes"},
      {"00 'k' C3 02 80 40 00 00 00 00 61",
       "12: a compressed string claims to expand from 2 to 1073741824 bytes"},
      {"07 'k' 01 06", "13: no field has the tag 6"},
  };
  for (const auto& [items, message] : cases) {
    EXPECT_EQ(RefusalOf(File(items)), fmt::format("DATA_LOSS: damaged at offset {}", message));
  }
}

TEST(DamageTest, AHugeLengthOrCountCostsNoMemoryOrTime) {
  for (const char* start : {"00", "00 'k'", "FA 'name'", "01 'list'", "0A 'list'"}) {
    EXPECT_THAT(RefusalOf("REDIS0009" + Bytes(start) + Bytes("81 *8 'x'")),
                StartsWith("DATA_LOSS: cut short"));
  }
}

TEST(DamageTest, WithoutAChecksumTheDataMustReachTheEndOfTheFile) {
  const std::string rest = Bytes("00 'lost' 'v' FF");
  EXPECT_THAT(RefusalOf("REDIS0009\xFF" + std::string(8, '\0') + rest), HasSubstr("goes on"));
  EXPECT_THAT(RefusalOf("REDIS0004\xFF" + rest), HasSubstr("goes on"));
}

TEST(DamageTest, CommonMistakesAreNamed) {
  const std::string sound = File("FA 'redis-ver' '8.8.0'  FA 'redis-bits' C0 40");
  const auto replaced = [&](char byte, const char* replacement) {
    return std::string(sound).replace(sound.find(byte), 1, replacement);
  };
  EXPECT_THAT(RefusalOf(Bytes("1F 8B 08 *20")), HasSubstr("compressed with gzip"));
  EXPECT_THAT(RefusalOf("*2\r\n$6\r\nSELECT\r\n$1\r\n0\r\n"), HasSubstr("an append-only file"));
  EXPECT_THAT(RefusalOf("file a.aof seq 1 type i\n"), HasSubstr("manifest"));
  EXPECT_THAT(RefusalOf(replaced('\n', "\r\n")), HasSubstr("newlines"));
  EXPECT_THAT(RefusalOf(replaced('\xFA', "\xEF\xBF\xBD")), HasSubstr("re-encoded as text"));
  EXPECT_THAT(RefusalOf("\xEF\xBB\xBF" + sound), HasSubstr("re-encoded as text"));
  EXPECT_EQ(RefusalOf("some other file"),
            "DATA_LOSS: not an RDB file: it starts with \"some othe\"");
}

TEST(DamageTest, ASoundFileMayHoldTheSignsOfAMistake) {
  EXPECT_EQ(EntriesOf(File("00 'k' 03 FA 0D 0A")), (Entries{{"k", "\xFA\r\n"}}));
}

}  // namespace
}  // namespace footfall::rdb
