#include <vector>

#include "http/fixture.h"

namespace footfall::test {
namespace {

TEST_F(HttpTest, ClientsThatTrickleBytesKeepNobodyOut) {
  Start();
  std::vector<Client> slow;
  while (slow.size() < 200) {
    slow.push_back(Client::OverTcp("127.0.0.1", port_.number()));
    slow.back().Send("GET /healthz HTTP/1.1\r\nHost: loc");
  }
  EXPECT_EQ(Get("/healthz").status, 200);
  EXPECT_EQ(Get("/metrics").status, 200);
  EXPECT_EQ(slow.front().ReadUntilClosed(), "");
}

TEST_F(HttpTest, ARequestMayArriveInPiecesAndWithBareLineFeeds) {
  Start();
  Client client = Client::OverTcp("127.0.0.1", port_.number());
  for (const char* piece : {"G", "ET /healthz HTTP/1.1\r\nHost: localhost\r", "\n", "\r", "\n"}) {
    client.Send(piece);
    EXPECT_EQ(Exchange("GET /healthz HTTP/1.0\n\n").body, "ok\n");
  }
  EXPECT_THAT(client.ReadUntilClosed(), testing::EndsWith("\r\n\r\nok\n"));
}

}  // namespace
}  // namespace footfall::test
