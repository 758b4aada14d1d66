// A primary and a replica under real Sentinels. Clients that ask Sentinel are in tests/clients.
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cluster/confirmed_writer.h"
#include "cluster/watched_pair.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

void ExpectToFollow(const FootfallProcess& replica, const FootfallProcess& primary) {
  Client client = replica.Connect();
  EXPECT_EQ(client.Info("master_port"), std::to_string(primary.port()));
  EXPECT_THAT(client.Run("INCR views").text, StartsWith("READONLY"));
  WaitUntil("the replica is in step", [&] { return client.Info("master_link_status") == "up"; });

  Client writer = primary.Connect();
  const std::int64_t checks = writer.Run("INCR checks").integer();
  ASSERT_EQ(writer.Run("WAIT 1 0"), Integer(1));
  EXPECT_EQ(client.Run("GET checks"), Bulk(std::to_string(checks)));
  for (const char* read : {"GET views", "PFCOUNT visitors"}) {
    EXPECT_EQ(client.Run(read), writer.Run(read));
  }
}

TEST(SentinelTest, AFailoverKeepsConfirmedWritesAndTheNewRolesSurviveRestarts) {
  WatchedPair pair;
  ConfirmedWriter writer(pair.first(), "");
  pair.FailOver();
  writer.ExpectSurvivalOn(pair.second());

  // Its file still makes it a primary, until Sentinel sees it.
  WatchedPair::StartFromFile(pair.first());
  pair.sentinels().AwaitReplica("uv");
  pair.sentinels().Stop();  // From here on, only the files can keep the roles.
  ExpectToFollow(pair.first(), pair.second());

  ASSERT_EQ(pair.second().Connect().Run("SAVE"), Ok());
  for (FootfallProcess* server : {&pair.second(), &pair.first()}) {
    EXPECT_EQ(server->Connect().Run("ACL LOG"), Array({})) << "a documented user lacks a right";
    server->Restart();
    const std::string file = ReadFile(WatchedPair::FileOf(*server));
    EXPECT_THAT(file, StartsWith(std::string(WatchedPair::kComment)));
    EXPECT_THAT(file, HasSubstr("  # Syncs are small.\n"));
  }
  writer.ExpectSurvivalOn(pair.second());
  ExpectToFollow(pair.first(), pair.second());
}

}  // namespace
}  // namespace footfall::test
