#include "keyspace/slot.h"

#include <gtest/gtest.h>

namespace footfall::keyspace {
namespace {

TEST(SlotTest, AgreesWithRedisCluster) {
  EXPECT_EQ(SlotOf("123456789"), 0x31c3);  // CRC-16/XMODEM's check value.
  EXPECT_EQ(SlotOf("foo"), 12182);
  EXPECT_EQ(SlotOf("a"), 15495);
  EXPECT_EQ(SlotOf(""), 0);
}

TEST(SlotTest, OnlyTheFirstTagIsHashed) {
  EXPECT_EQ(SlotOf("uv:{foo}:20261107"), SlotOf("foo"));
  EXPECT_EQ(SlotOf("{foo}{bar}"), SlotOf("foo"));
  EXPECT_EQ(SlotOf("}{foo}"), SlotOf("foo"));
  EXPECT_EQ(SlotOf("x{{foo}}"), SlotOf("{foo"));
}

TEST(SlotTest, AnEmptyOrUnclosedTagIsNoTag) {
  EXPECT_EQ(SlotOf("foo{}{bar}"), 8363);
  EXPECT_NE(SlotOf("{foo"), SlotOf("foo"));
}

}  // namespace
}  // namespace footfall::keyspace
