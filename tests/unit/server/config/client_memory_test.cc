#include "server/config/client_memory.h"

#include <gmock/gmock.h>

#include "server/config/table.h"

namespace footfall::config {
namespace {

std::size_t LimitOnFourGibibytes(std::string_view value, std::size_t maxmemory) {
  Settings settings{.maxmemory = maxmemory};
  EXPECT_EQ(FindSetting("maxmemory-clients")->Parse(value, settings), absl::OkStatus());
  return ClientMemoryLimit(settings, 4 * kGibibyte);
}

TEST(ClientMemoryLimitTest, TheDefaultIsAQuarterOfWhatTheDataLeaves) {
  EXPECT_EQ(ClientMemoryLimit(Settings(), 4 * kGibibyte), kGibibyte);
  EXPECT_EQ(LimitOnFourGibibytes("auto", 4 * kMebibyte), 1023 * kMebibyte);
  EXPECT_EQ(LimitOnFourGibibytes("auto", 3 * kGibibyte), 256 * kMebibyte);
  EXPECT_EQ(LimitOnFourGibibytes("auto", 8 * kGibibyte), 64 * kMebibyte);
}

TEST(ClientMemoryLimitTest, APercentageIsOfMaxmemoryOrElseOfTheMachine) {
  EXPECT_EQ(LimitOnFourGibibytes("10%", 100 * kMebibyte), 10 * kMebibyte);
  EXPECT_NEAR(static_cast<double>(LimitOnFourGibibytes("25%", 0)), kGibibyte, 100);
}

TEST(ClientMemoryLimitTest, ZeroIsNoLimitAndATinyOneLeavesRoomForAClient) {
  EXPECT_EQ(LimitOnFourGibibytes("0", kGibibyte), 0);
  EXPECT_EQ(LimitOnFourGibibytes("0%", kGibibyte), 0);
  EXPECT_EQ(LimitOnFourGibibytes("1", 0), 128 * kKibibyte);
  EXPECT_EQ(LimitOnFourGibibytes("1%", 1), 128 * kKibibyte);
  EXPECT_EQ(LimitOnFourGibibytes("3mb", kMebibyte), 3 * kMebibyte);
}

}  // namespace
}  // namespace footfall::config
