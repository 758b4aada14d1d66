#include "server/remote/channel.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <gtest/gtest.h>

#include "server/remote/call.h"

namespace footfall::remote {
namespace {

// A channel that is connected to `peer_`, over loopback.
class ChannelTest : public testing::Test {
 protected:
  void SetUp() override {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    ASSERT_EQ(bind(listener_, reinterpret_cast<sockaddr*>(&address), size), 0);
    ASSERT_EQ(getsockname(listener_, reinterpret_cast<sockaddr*>(&address), &size), 0);
    ASSERT_EQ(listen(listener_, 1), 0);
    ASSERT_EQ(Message(channel_.Connect("127.0.0.1", ntohs(address.sin_port), {})), "");
    peer_ = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
  }

  void TearDown() override {
    close(peer_);
    close(listener_);
  }

  void Answer(std::string_view bytes) const {
    ASSERT_EQ(write(peer_, bytes.data(), bytes.size()), std::ssize(bytes));
  }

  void ExpectRequests(std::string_view expected) const {
    std::string bytes(expected.size(), '\0');
    EXPECT_EQ(recv(peer_, bytes.data(), bytes.size(), MSG_WAITALL), std::ssize(bytes));
    EXPECT_EQ(bytes, expected);
  }

  const int listener_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  int peer_ = -1;
  Channel channel_{std::chrono::seconds(60)};
};

TEST_F(ChannelTest, LogsInOnlyWithAUserOrAPassword) {
  Answer("+OK\r\n-WRONGPASS no\r\n");
  EXPECT_TRUE(LogIn(channel_, "", "").ok());
  EXPECT_TRUE(LogIn(channel_, "", "p").ok());
  EXPECT_EQ(Message(LogIn(channel_, "ann", "")), "cannot log in: WRONGPASS no");
  ExpectRequests("*2\r\n$4\r\nAUTH\r\n$1\r\np\r\n*3\r\n$4\r\nAUTH\r\n$3\r\nann\r\n$0\r\n\r\n");
}

TEST_F(ChannelTest, JoinsAReplyThatArrivesInPieces) {
  EXPECT_FALSE(channel_.Receive(std::chrono::milliseconds(0)).value());
  Answer("$5\r\nab");
  EXPECT_TRUE(channel_.Receive(std::chrono::seconds(60)).value());
  Answer("cde\r\n");
  EXPECT_EQ(ReadReply(channel_).value().text, "abcde");
}

TEST_F(ChannelTest, ACloseCutsAReplyShort) {
  Answer("$5\r\nab");
  shutdown(peer_, SHUT_WR);
  EXPECT_EQ(Message(ReadReply(channel_).status()), "the connection closed");
}

TEST_F(ChannelTest, AnInterruptionComesBeforeInputThatIsWaiting) {
  Answer("+OK\r\n");
  channel_.Interrupt();
  EXPECT_EQ(Message(ReadReply(channel_).status()), "the connection was closed from this end");
}

}  // namespace
}  // namespace footfall::remote
