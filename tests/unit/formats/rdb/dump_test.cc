#include "formats/rdb/dump.h"

#include "unit/formats/rdb/files.h"

namespace footfall::rdb {
namespace {

absl::StatusOr<std::string> Restore(std::string_view payload) {
  return DecodeDump(payload, 1 << 20);
}

TEST(DumpPayloadTest, WritesAStringAsVersion9) {
  EXPECT_EQ(EncodeDump("10", true), Bytes("00 C0 0A 09 00 BE 6D 06 89 5A 28 00 0A"));
}

TEST(DumpPayloadTest, RestoresWhatItDumps) {
  std::mt19937 random(3);
  for (const std::size_t size : {0, 1, 20, 21, 1'023, 1'024, 12'304, 300'000}) {
    for (const unsigned alphabet : {1, 2, 256}) {
      const std::string value = RandomBytes(random, size, alphabet);
      EXPECT_TRUE(Restore(EncodeDump(value, true)).value() == value) << size;
      EXPECT_TRUE(Restore(EncodeDump(value, false)).value() == value) << size;
    }
  }
}

TEST(DumpPayloadTest, AcceptsAStringOfAnyVersion) {
  for (int version = 0; version < 300; ++version) {
    const auto value = Restore(
        WithChecksum(Bytes(fmt::format("00 'v' {:02X} {:02X}", version % 256, version / 256))));
    EXPECT_EQ(value.value_or("refused"), "v") << version;
  }
}

TEST(DumpPayloadTest, AcceptsAChecksumOfZero) {
  EXPECT_EQ(Restore(Bytes("00 'v' 09 00") + std::string(8, '\0')).value(), "v");
}

TEST(DumpPayloadTest, ACutOrChangedPayloadFailsItsChecksum) {
  const std::string sound = EncodeDump("some value", false);
  for (std::size_t i = 0; i < sound.size(); ++i) {
    std::string changed = sound;
    changed[i] ^= 1;
    EXPECT_TRUE(absl::IsFailedPrecondition(Restore(changed).status())) << i;
    EXPECT_TRUE(absl::IsFailedPrecondition(Restore(sound.substr(0, i)).status())) << i;
  }
}

TEST(DumpPayloadTest, BadDataUnderAGoodChecksumIsAnotherError) {
  for (const char* body : {"", "00", "00 02 61", "00 81 *8", "00 C3 02 02 00 61", "10 'packed'"}) {
    const absl::Status status = Restore(WithChecksum(Bytes(body) + Bytes("09 00"))).status();
    EXPECT_FALSE(status.ok() || absl::IsFailedPrecondition(status)) << body;
  }
}

TEST(DumpPayloadTest, TheLimitAppliesToTheValueInEveryForm) {
  for (const std::string& value : {std::string("12345"), std::string(5'000, 'a')}) {
    for (const bool compress : {false, true}) {
      const std::string payload = EncodeDump(value, compress);
      EXPECT_EQ(DecodeDump(payload, value.size()).status(), absl::OkStatus());
      EXPECT_TRUE(absl::IsDataLoss(DecodeDump(payload, value.size() - 1).status()));
    }
  }
}

TEST(DumpPayloadTest, ATypeMeansWhatItDoesInThePayloadsVersion) {
  const std::string of_redis = WithChecksum(Bytes("17 'packed' 0F 00"));
  EXPECT_TRUE(IsDumpOfOtherType(of_redis));
  EXPECT_THAT(Message(Restore(of_redis).status()),
              testing::EndsWith("type hash of Redis's RDB version 15"));
  const std::string of_valkey = WithChecksum(Bytes("17 'packed' 51 00"));
  EXPECT_FALSE(IsDumpOfOtherType(of_valkey));
  EXPECT_THAT(Message(Restore(of_valkey).status()),
              testing::EndsWith("type 23 of Valkey's RDB version 81"));
}

}  // namespace
}  // namespace footfall::rdb
