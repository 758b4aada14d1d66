#include "formats/aof/frame.h"

#include "formats/aof/crc32c.h"
#include "unit/formats/aof/logs.h"

namespace footfall::aof {
namespace {

std::uint32_t BitwiseCrc32c(std::string_view bytes) {
  std::uint32_t crc = UINT32_MAX;
  for (const char byte : bytes) {
    crc ^= static_cast<unsigned char>(byte);
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ ((crc & 1) != 0 ? 0x82F63B78 : 0);
  }
  return ~crc;
}

TEST(FrameTest, TheChecksumIsCrc32cAtAnySize) {
  EXPECT_EQ(Crc32c("123456789"), 0xE3069283);
  std::string bytes;
  for (int i = 0; bytes.size() < 1'100'000; ++i) bytes += std::to_string(i);
  for (const std::size_t size : {0, 1, 7, 64, 1000, 1'100'000}) {
    EXPECT_EQ(Crc32c({bytes.data(), size}), BitwiseCrc32c({bytes.data(), size})) << size;
  }
}

TEST(FrameTest, TheHeaderIsAsDocumented) {
  const std::string fields = "#FF1 0000000009 e3069283 ";
  EXPECT_EQ(Framed("123456789"),
            fmt::format("{}{:08x}\r\n123456789", fields, BitwiseCrc32c(fields)));
}

TEST(FrameTest, ALengthMayExceedFourGibibytes) {
  const std::string fields = "#FF1 8100000002 0000000a ";
  const auto frame = ParseFrameHeader(fmt::format("{}{:08x}\r\n", fields, Crc32c(fields)));
  ASSERT_TRUE(frame);
  EXPECT_EQ(frame->payload_bytes, 0x81'0000'0002);
  EXPECT_EQ(frame->payload_crc, 10);
}

}  // namespace
}  // namespace footfall::aof
