#include "resp/writer.h"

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

TEST(WriterTest, AnErrorCannotBecomeTwoReplies) {
  Writer writer;
  writer.Error("ERR no\r\n+OK");
  EXPECT_EQ(writer.buffer().view(), "-ERR no  +OK\r\n");
}

}  // namespace
}  // namespace footfall::resp
