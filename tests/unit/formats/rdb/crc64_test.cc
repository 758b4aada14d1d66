#include "formats/rdb/crc64.h"

#include "unit/formats/rdb/files.h"

namespace footfall::rdb {
namespace {

std::uint64_t BitwiseCrc64(std::string_view bytes) {
  std::uint64_t crc = 0;
  for (const char byte : bytes) {
    crc ^= static_cast<std::uint8_t>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ (crc & 1 ? 0x95ac9329ac4bc9b5 : 0);
  }
  return crc;
}

TEST(Crc64Test, GivesTheCheckValueOfRedissVariant) {
  EXPECT_EQ(Crc64("123456789"), 0xe9c6d914c4b8d9ca);
}

TEST(Crc64Test, FollowsTheDefinitionAtAnyLengthAndInPieces) {
  std::mt19937 random(1);
  for (std::size_t size = 0; size < 600; ++size) {
    const std::string bytes = RandomBytes(random, size);
    const std::string_view view = bytes;
    const std::size_t split = random() % (size + 1);
    ASSERT_EQ(Crc64(view.substr(split), Crc64(view.substr(0, split))), BitwiseCrc64(view)) << size;
  }
}

}  // namespace
}  // namespace footfall::rdb
