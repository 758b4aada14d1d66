#include "data/keyspace/slot.h"

#include <random>
#include <string>
#include <string_view>

#include <gtest/gtest.h>

namespace footfall::keyspace {
namespace {

TEST(SlotTest, AgreesWithRedisCluster) {
  EXPECT_EQ(SlotOf("123456789"), 0x31c3);  // CRC-16/XMODEM's check value.
  EXPECT_EQ(SlotOf("foo"), 12182);
  EXPECT_EQ(SlotOf("a"), 15495);
  EXPECT_EQ(SlotOf(""), 0);
}

TEST(SlotTest, AgreesWithTheCrcTakenABitAtATime) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    std::string key;
    for (unsigned crc = 0; key.size() < 40;) {
      const unsigned byte = random() % 256;
      if (byte == '{') continue;
      key += static_cast<char>(byte);
      crc ^= byte << 8;
      for (int bit = 0; bit < 8; ++bit) crc = (crc << 1) ^ ((crc & 0x8000) != 0 ? 0x1021 : 0);
      ASSERT_EQ(SlotOf(key), crc % kSlotCount) << key.size();
    }
  }
}

TEST(SlotTest, OnlyTheFirstTagIsHashed) {
  EXPECT_EQ(SlotOf("uv:{foo}:20261107"), SlotOf("foo"));
  EXPECT_EQ(SlotOf("{foo}{bar}"), SlotOf("foo"));
  EXPECT_EQ(SlotOf("}{foo}"), SlotOf("foo"));
  EXPECT_EQ(SlotOf("x{{foo}}"), SlotOf("{foo"));
}

TEST(SlotTest, FindsTheTagAtAnyPlaceAmongAnyBytes) {
  constexpr std::string_view kBytes = "{}z|\xfb\xfd\x80 aaaaaaaaaaaaaaaa";
  std::mt19937 random(1);
  for (int round = 0; round < 20'000; ++round) {
    std::string key(random() % 40, ' ');
    for (char& byte : key) byte = kBytes[random() % kBytes.size()];
    const std::size_t open = key.find('{');
    const std::size_t close = key.find('}', open);
    ASSERT_EQ(HashTagOf(key),
              close == std::string::npos ? "" : key.substr(open + 1, close - open - 1))
        << key;
  }
}

TEST(SlotTest, AnEmptyOrUnclosedTagIsNoTag) {
  EXPECT_EQ(SlotOf("foo{}{bar}"), 8363);
  EXPECT_NE(SlotOf("{foo"), SlotOf("foo"));
}

}  // namespace
}  // namespace footfall::keyspace
