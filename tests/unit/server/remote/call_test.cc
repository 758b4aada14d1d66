#include "server/remote/call.h"

#include <gtest/gtest.h>

namespace footfall::remote {
namespace {

// Why `bytes`, with nothing after them, are refused. Empty if they are a reply.
std::string Refusal(std::string_view bytes) {
  Channel channel(std::chrono::seconds(0));
  channel.input().Append(bytes);
  const absl::Status status = ReadReply(channel).status();
  EXPECT_TRUE(status.ok() || absl::IsUnavailable(status));
  return std::string(Message(status));
}

std::string Repeated(std::string_view text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(ReplyTest, ReadsOneReplyAtATime) {
  Channel channel(std::chrono::seconds(0));
  channel.input().Append(
      "*5\r\n$4\r\na\r\nb\r\n:35\r\n$0\r\n\r\n$-1\r\n*1\r\n+in\r\n-LATE "
      "\x1b[2J\r\n\n\n+OK\r\nrest");
  const Reply array = ReadReply(channel).value();
  ASSERT_EQ(array.elements.size(), 5);
  EXPECT_EQ(array.Field("a\r\nb"), "35");
  EXPECT_EQ(array.Field("35"), "");
  EXPECT_EQ(array.elements[3].text, "");
  EXPECT_EQ(array.elements[4].elements.at(0).text, "in");

  const Reply error = ReadReply(channel).value();
  EXPECT_TRUE(error.is_error);
  EXPECT_EQ(error.text, "LATE ?[2J");
  EXPECT_EQ(ReadReply(channel).value().text, "OK");
  EXPECT_EQ(channel.input().view(), "rest");
}

TEST(ReplyTest, RefusesWhatIsNotAReply) {
  for (const std::string line : {"HTTP/1.1 400 Bad Request", "$x", "$-2", "*-2", "%1"}) {
    EXPECT_EQ(Refusal(line + "\r\n"), '"' + line + "\" is not a reply in Redis's protocol");
  }
  EXPECT_EQ(Refusal("$2\r\nabcd\r\n"), "a string in the reply does not end where it should");
}

TEST(ReplyTest, LimitsDepthAndSize) {
  EXPECT_EQ(Refusal(Repeated("*1\r\n", 4) + ":1\r\n"), "");
  EXPECT_NE(Refusal(Repeated("*1\r\n", 5) + ":1\r\n"), "");
  EXPECT_EQ(Refusal("$9223372036854775807\r\n"), "the reply is over 1 MiB");
  EXPECT_EQ(Refusal("*2000000\r\n"), "the reply is over 1 MiB");
  const std::string string = "$60000\r\n" + std::string(60'000, 'x') + "\r\n";
  EXPECT_EQ(Refusal("*17\r\n" + Repeated(string, 17)), "");
  EXPECT_EQ(Refusal("*18\r\n" + Repeated(string, 18)), "the reply is over 1 MiB");
  EXPECT_EQ(Refusal('+' + std::string(70'000, 'x') + "\r\n"), "it sent a line of over 64 KiB");
}

}  // namespace
}  // namespace footfall::remote
