#include "formats/resp/buffer.h"

#include <random>
#include <string>

#include <gtest/gtest.h>

namespace footfall::resp {
namespace {

TEST(BufferTest, KeepsItsContentWhileItSlidesGrowsAndShrinks) {
  std::mt19937 random(1);
  Buffer buffer;
  std::string model;
  for (int step = 0; step < 2000; ++step) {
    const std::string bytes(random() % (step % 100 == 0 ? 500'000 : 700), static_cast<char>(step));
    buffer.Append(bytes);
    model += bytes;
    const std::size_t consumed = random() % (model.size() + 1);
    buffer.Consume(consumed);
    model.erase(0, consumed);
    buffer.Trim();
    ASSERT_TRUE(buffer.view() == model) << "step " << step;
  }
}

TEST(BufferTest, TrimGivesBackALargeBlock) {
  Buffer buffer;
  buffer.Append(std::string(5'000'000, 'x'));
  buffer.Consume(4'999'999);
  buffer.Trim();
  EXPECT_EQ(buffer.view(), "x");
  EXPECT_LT(buffer.capacity(), 10'000);
}

TEST(BufferTest, OverflowsRatherThanGrowFarPastItsLimit) {
  constexpr std::size_t kLimit = 80'000;
  Buffer buffer;
  buffer.set_limit(kLimit);
  for (std::size_t written = 100; written < 10 * kLimit; written += 100) {
    buffer.Append(std::string(100, 'x'));
    ASSERT_TRUE(buffer.overflowed() ? written > kLimit : buffer.size() == written) << written;
    ASSERT_LE(buffer.capacity(), 90'000);
  }
  EXPECT_TRUE(buffer.overflowed());
  EXPECT_GE(buffer.Room(3 * kLimit).size(), 3 * kLimit);

  buffer.Clear();
  buffer.Append("again");
  EXPECT_FALSE(buffer.overflowed());
  EXPECT_EQ(buffer.view(), "again");
}

TEST(BufferTest, WhatHasBeenConsumedDoesNotCountTowardsTheLimit) {
  Buffer buffer;
  buffer.set_limit(10'000);
  buffer.Append(std::string(9'900, 'x'));
  for (int i = 0; i < 1000; ++i) {
    buffer.Append(std::string(100, 'x'));
    buffer.Consume(100);
  }
  EXPECT_FALSE(buffer.overflowed());
}

}  // namespace
}  // namespace footfall::resp
