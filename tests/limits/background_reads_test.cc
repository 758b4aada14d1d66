// A breakdown runs on another thread, and must look to its client as if it had not.

#include <gmock/gmock.h>

#include "integration/harness/server_process.h"

namespace footfall::test {
namespace {

class BackgroundReadsTest : public testing::Test {
 protected:
  BackgroundReadsTest() { server_.Start({"--threads", "1", "--slowlog-log-slower-than", "0"}); }

  FootfallProcess server_;
};

TEST_F(BackgroundReadsTest, APipelineKeepsItsOrderAndItsDatabase) {
  std::vector<Words> commands = {{"SELECT", "3"}};
  for (int i = 1; i <= 50; ++i) {
    commands.push_back(Split(fmt::format("UV.VISIT uv 2020-01-01 {} page /a", i)));
    commands.push_back(Split("UV.BREAKDOWN uv 2020 page"));
  }
  const std::vector<Reply> replies = server_.Connect().Pipeline(commands);
  for (std::size_t i = 1; i <= 50; ++i)
    EXPECT_EQ(replies.at(2 * i).elements.at(0).elements.at(2).integer(), i);
}

TEST_F(BackgroundReadsTest, TheyAreCountedLoggedAndMutedLikeAnyCommand) {
  Client client = server_.Connect();
  client.Run("CLIENT SETNAME analyst");
  EXPECT_EQ(client.Run("UV.TOP uv:* never").type, '-');
  EXPECT_EQ(client.Run("SLOWLOG GET 1").elements.at(0).elements.at(5), Bulk("analyst"));
  client.Send("CLIENT REPLY SKIP\r\nUV.TOP uv:* today\r\n");
  EXPECT_EQ(client.Run("PING"), Simple("PONG"));
  EXPECT_THAT(
      InfoField(client.Run("INFO commandstats"), "cmdstat_uv.top"),
      testing::AllOf(testing::StartsWith("calls=2,"), testing::HasSubstr("failed_calls=1")));
  EXPECT_EQ(InfoField(client.Run("INFO errorstats"), "errorstat_ERR"), "count=1");
}

TEST_F(BackgroundReadsTest, ClientsMayLeaveAndTheServerMayStopMeanwhile) {
  std::vector<Words> visits;
  visits.reserve(5000);
  for (int i = 0; i < 5000; ++i)
    visits.push_back(Split(fmt::format("UV.VISIT uv * {0} page /{0}", i)));
  server_.Connect().Pipeline(visits);
  server_.Connect().Run("SAVE");
  for (int i = 0; i < 20; ++i) server_.Connect().Send("UV.BREAKDOWN uv 2d page LIMIT 0\r\n");
  server_.Connect().Run("CLIENT KILL TYPE normal");
  server_.Restart();
  EXPECT_EQ(server_.Connect().Run("UV.BREAKDOWN uv 2d page LIMIT 0").elements.size(), 5000);
}

}  // namespace
}  // namespace footfall::test
