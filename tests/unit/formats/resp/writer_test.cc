#include "formats/resp/writer.h"

#include <gtest/gtest.h>

namespace footfall::resp {
namespace {

TEST(WriterTest, EncodesTheTypesThatBothProtocolsShare) {
  Writer writer;
  writer.Array(5);
  writer.Ok();
  writer.Simple("PONG");
  writer.Integer(INT64_MIN);
  writer.Bulk("a\r\nb");
  writer.Bulk("");
  EXPECT_EQ(writer.buffer().view(),
            "*5\r\n+OK\r\n+PONG\r\n:-9223372036854775808\r\n$4\r\na\r\nb\r\n$0\r\n\r\n");
}

TEST(WriterTest, Resp3TypesFallBackInResp2) {
  Writer writer;
  for (const Protocol protocol : {Protocol::kResp2, Protocol::kResp3}) {
    writer.set_protocol(protocol);
    writer.Map(1);
    writer.Verbatim("hi");
    writer.Null();
  }
  EXPECT_EQ(writer.buffer().view(),
            "*2\r\n$2\r\nhi\r\n$-1\r\n"
            "%1\r\n=6\r\ntxt:hi\r\n_\r\n");
}

TEST(WriterTest, ScalarsAndCollectionsOfResp3FallBackInResp2) {
  Writer writer;
  for (const Protocol protocol : {Protocol::kResp2, Protocol::kResp3}) {
    writer.set_protocol(protocol);
    writer.Push(2);
    writer.NullArray();
    writer.Set(4);
    writer.Boolean(true);
    writer.Double(1.5);
    writer.BigNumber("12");
    writer.Verbatim("hi", "md");
  }
  EXPECT_EQ(writer.buffer().view(),
            "*2\r\n*-1\r\n*4\r\n:1\r\n$3\r\n1.5\r\n$2\r\n12\r\n$2\r\nhi\r\n"
            ">2\r\n_\r\n~4\r\n#t\r\n,1.5\r\n(12\r\n=6\r\nmd :hi\r\n");
}

TEST(WriterTest, SpellsDoublesAsRedisDoes) {
  EXPECT_EQ(FormatDouble(3e8), "300000000");
  EXPECT_EQ(FormatDouble(-0.0), "-0");
  EXPECT_EQ(FormatDouble(0.1), "0.1");
  EXPECT_EQ(FormatDouble(-12.25), "-12.25");
  EXPECT_EQ(FormatDouble(1e-6), "0.000001");
  EXPECT_EQ(FormatDouble(1e-7), "1e-7");
  EXPECT_EQ(FormatDouble(0x1p63), "9223372036854776000");
  EXPECT_EQ(FormatDouble(1.5e300), "1.5e+300");
}

TEST(WriterTest, AnErrorCannotBecomeTwoReplies) {
  Writer writer;
  writer.Error("ERR no\r\n+OK");
  EXPECT_EQ(writer.buffer().view(), "-ERR no  +OK\r\n");
}

}  // namespace
}  // namespace footfall::resp
