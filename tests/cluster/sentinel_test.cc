// A primary and a replica under real Sentinels. Clients that ask Sentinel are in tests/clients.
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cluster/confirmed_writer.h"
#include "cluster/watched_pair.h"
#include "integration/harness/counting_writer.h"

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

  // Its file still makes it a primary.
  WatchedPair::StartFromFile(pair.first());
  EXPECT_THAT(pair.first().Connect().Run("INCR views").text, StartsWith("READONLY"));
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
  EXPECT_EQ(pair.second().Connect().Info("sentinel_fence"), "unconfirmed");
  ASSERT_EQ(pair.second().Connect().Run("REPLICAOF NO ONE"), Ok());
  writer.ExpectSurvivalOn(pair.second());
  ExpectToFollow(pair.first(), pair.second());
}

TEST(SentinelTest, APlannedFailoverLosesNoWrite) {
  WatchedPair pair;
  Client new_primary = pair.second().Connect();
  WaitUntil("the replica knows the Sentinels",
            [&] { return new_primary.Info("sentinels_in_touch") == "3"; });
  CountingWriter writer(pair.first().Connect());
  pair.sentinels().OrderFailover("uv");
  const std::int64_t acknowledged = writer.AwaitEnd();

  EXPECT_EQ(pair.second().Connect().Run("INCR views"), Integer(acknowledged + 1));
  pair.sentinels().Stop();
  ExpectToFollow(pair.first(), pair.second());
  EXPECT_EQ(pair.second().Connect().Info("sync_full"), "0");
  WaitUntil("the files have the new roles", [&] {
    return ReadFile(WatchedPair::FileOf(pair.first())).find(std::to_string(pair.second().port())) !=
               std::string::npos &&
           ReadFile(WatchedPair::FileOf(pair.second())).find(std::to_string(pair.first().port())) ==
               std::string::npos;
  });
}

}  // namespace
}  // namespace footfall::test
