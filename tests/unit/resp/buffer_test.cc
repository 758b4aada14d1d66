#include "resp/buffer.h"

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

}  // namespace
}  // namespace footfall::resp
