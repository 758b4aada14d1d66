#include "sketch/hll/register.h"

#include <string>
#include <vector>

#include <gtest/gtest.h>

#include "sketch/hll/stand_in.h"
#include "unit/sketch/hll/model.h"

namespace footfall::hll {
namespace {

// MurmurHash64A a byte at a time.
std::uint64_t BytewiseMurmur(std::string_view bytes) {
  constexpr std::uint64_t kFactor = 0xc6a4a7935bd1e995;
  std::uint64_t hash = 0xadc83b19 ^ bytes.size() * kFactor;
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    word |= std::uint64_t{static_cast<std::uint8_t>(bytes[i])} << i % 8 * 8;
    if (i % 8 == 7) {
      word *= kFactor;
      word = (word ^ word >> 47) * kFactor;
    } else if (i + 1 < bytes.size()) {
      continue;
    }
    hash = (hash ^ word) * kFactor;
    word = 0;
  }
  hash = (hash ^ hash >> 47) * kFactor;
  return hash ^ hash >> 47;
}

TEST(HashTest, GivesRedisRegisters) {
  EXPECT_EQ(Murmur(""), 0xd8dfea6585bc9732);
  EXPECT_EQ(Murmur("a"), 0x53d2470a9b43b1a7);
  EXPECT_EQ(Murmur("user:1001"), 0x580d5584a3e160cd);
  EXPECT_EQ(Hash(""), At(5938, 2));
  EXPECT_EQ(Hash("a"), At(12711, 2));
  EXPECT_EQ(Hash("user:1001"), At(8397, 1));
}

TEST(HashTest, ReachesBothEndsOfIndexAndRank) {
  EXPECT_EQ(Hash("\x0a\x12\xbe\xc3\xb5\x5f\x68\x35"), At(0, 1));
  EXPECT_EQ(Hash("\xc5\xe3\x9e\xfd\x2e\x70\x50\xdf"), At(777, 5));
  EXPECT_EQ(Hash("\x22\x95\xe7\x76\xdc\x15\xca\x3f"), At(16383, 51));
}

TEST(HashTest, ReadsExactlyTheElementAtAnyLengthAndAlignment) {
  Random random(1);
  for (std::size_t size = 0; size <= 40; ++size) {
    for (std::size_t offset = 0; offset < 8; ++offset) {
      std::vector<char> buffer(offset + size);  // No slack, so that ASan sees a stray read.
      for (char& byte : buffer) byte = static_cast<char>(random());
      const std::string_view element(buffer.data() + offset, size);
      ASSERT_EQ(Murmur(element), BytewiseMurmur(element)) << size << " bytes at " << offset;
    }
  }
}

TEST(StandInTest, RaisesTheRegisterThatItStandsFor) {
  for (std::uint8_t rank = 1; rank <= kMaxHashedRank; ++rank) {
    for (std::uint16_t index = 0; index < kRegisterCount; ++index) {
      const auto element = StandIn({index, rank});
      ASSERT_EQ(Hash({element.data(), element.size()}), (Register{index, rank}));
    }
  }
}

}  // namespace
}  // namespace footfall::hll
