// Real nodes, and redis-cli. The commands are in tests/unit/server/cluster, and libraries in
// tests/clients.
#include "cluster/cluster.h"

#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cluster/confirmed_writer.h"
#include "cluster/growing.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;

std::string RedisCli(const std::string& arguments) {
  ChildProcess cli(Split("env REDISCLI_RCFILE=/dev/null redis-cli " + arguments));
  EXPECT_EQ(cli.Wait(), 0) << cli.Output();
  return cli.Output();
}

// Each group's series must have `visitors` once this has added one.
void CountThrough(const FootfallProcess& node, Cluster& cluster, int visitors) {
  const std::string options = "-c -h 127.0.0.1 -p " + std::to_string(node.port());
  const auto run = [&](const std::string& command) { return RedisCli(options + " " + command); };
  const std::string count = std::to_string(visitors);
  for (const Cluster::Group& group : cluster.groups()) {
    EXPECT_EQ(run("UV.ADD uv:" + group.tag + " 2020-01-01 visitor-" + count), "OK\n");
    EXPECT_EQ(run("UV.COUNT uv:" + group.tag + " 2020-01"), count + "\n");
    EXPECT_EQ(run("UV.VISIT ads:" + group.tag + " 2020-01-01 visitor-" + count + " page /a"),
              "OK\n");
    EXPECT_EQ(run("UV.COUNT ads:" + group.tag + " 2020-01 WHERE page /a"), count + "\n");
    EXPECT_THAT(run("UV.TOP uv:" + group.tag + "* 2020-01"),
                HasSubstr("uv:" + group.tag + "\n" + count + "\n"));
  }
}

Reply MovedTo(const FootfallProcess& node, const std::string& key) {
  return Err("MOVED " + node.Connect().Call({"CLUSTER", "KEYSLOT", key}).text + " " +
             AddressOf(node));
}

TEST(ClusterTest, RoutingFollowsAFailover) {
  Cluster cluster(Cluster::Watch::kBySentinels);
  auto& [a, b, c] = cluster.groups();
  const std::string file = ReadFile(cluster.file());
  CountThrough(c.second, cluster, 1);
  ExpectClusterCheckToPass(a.first, 3);

  ConfirmedWriter writer(b.first, b.tag);
  cluster.FailOver(b);
  writer.ExpectSurvivalOn(b.second);
  CountThrough(a.first, cluster, 2);

  // It starts as a primary, but not even its first client can write.
  cluster.Start(b.first);
  const Reply moved = MovedTo(b.second, b.tag);
  const auto write_to_old_primary = [&] {
    while (true) {
      try {
        return b.first.Connect().Call({"INCR", b.tag});
      } catch (const ConnectionClosed&) {
        continue;  // Sentinel drops the clients of a server whose role it changes.
      }
    }
  };
  EXPECT_EQ(write_to_old_primary(), moved);
  cluster.sentinels().AwaitReplica(b.name);
  CountThrough(b.first, cluster, 3);
  ExpectClusterCheckToPass(b.first, 3);

  // The roles are stored, and not in the file that the nodes share.
  cluster.sentinels().Stop();
  b.first.Restart();
  b.second.Restart();
  EXPECT_EQ(write_to_old_primary(), moved);
  EXPECT_EQ(b.second.Connect().Info("role"), "master");
  EXPECT_EQ(b.second.Connect().Info("sentinel_fence"), "unconfirmed");
  EXPECT_EQ(ReadFile(cluster.file()), file);
}

TEST(ClusterTest, AReplicaServesReadsOnRequestAndCanBePromotedByHand) {
  Cluster cluster(Cluster::Watch::kUnwatched);
  auto& [a, b, c] = cluster.groups();
  Client primary = a.first.Connect();
  Client replica = a.second.Connect();
  ASSERT_EQ(primary.Call({"PFADD", a.tag, "ann", "bob"}), Integer(1));
  ASSERT_EQ(primary.Run("WAIT 1 0"), Integer(1));
  EXPECT_EQ(replica.Call({"PFCOUNT", a.tag}), MovedTo(a.first, a.tag));
  EXPECT_EQ(primary.Run("UV.TOP uv:* today"), Array({}));
  EXPECT_EQ(replica.Run("READONLY"), Ok());
  EXPECT_EQ(replica.Call({"PFCOUNT", a.tag}), Integer(2));

  ASSERT_EQ(replica.Run("REPLICAOF NO ONE"), Ok());
  ASSERT_EQ(primary.Call({"REPLICAOF", "127.0.0.1", std::to_string(a.second.port())}), Ok());
  CountThrough(b.first, cluster, 1);
  EXPECT_EQ(replica.Call({"UV.COUNT", "uv:" + a.tag, "2020-01"}), Integer(1));
}

// Nothing listens at the port of `other`.
Words TwoGroups(const FootfallProcess& node, const std::string& slots, const ReservedPort& other,
                const std::string& other_slots) {
  return Split("--bind 127.0.0.1 --cluster-enabled yes --cluster-group 'a " + slots + " " +
               AddressOf(node) + "' --cluster-group 'b " + other_slots +
               " 127.0.0.1:" + std::to_string(other.number()) + "'");
}

TEST(ClusterTest, AMapWithAGapOrAnOverlapStopsTheStart) {
  FootfallProcess node;
  const ReservedPort other;
  EXPECT_THAT(node.FailToStart(TwoGroups(node, "0-99", other, "200-16383")),
              HasSubstr("slots 100-199 are in no group"));
  EXPECT_THAT(node.FailToStart(TwoGroups(node, "0-200", other, "200-16383")),
              HasSubstr("slot 200 is given to group a and again to group b"));
}

TEST(ClusterTest, KeysOfOtherGroupsAreKeptAndReported) {
  FootfallProcess node;
  const ReservedPort other;
  node.Start({"--appendonly", "yes"});
  node.Connect().Pipeline({Split("MSET {shop} 1 {docs} 2"), {"SELECT", "1"}, {"INCR", "{shop}"}});
  node.Stop();

  Words flags = TwoGroups(node, "0-8191", other, "8192-16383");
  flags.insert(flags.end(), {"--appendonly", "yes"});
  node.Start(flags);
  EXPECT_THAT(node.process().Output(), HasSubstr("2 keys here are in slots that the map gives"));
  Client client = node.Connect();
  EXPECT_EQ(InfoField(client.Run("CLUSTER INFO"), "cluster_foreign_keys"), "2");
  EXPECT_EQ(client.Run("GET {shop}"), Bulk("1"));
  EXPECT_THAT(client.Run("GET {docs}").text, HasSubstr("MOVED"));
  ASSERT_EQ(client.Run("SAVE"), Ok());
  node.Stop();

  for (const char* from_log : {"yes", "no"}) {
    node.Start({"--appendonly", from_log});
    EXPECT_THAT(node.Connect().Pipeline({{"GET", "{docs}"}, {"SELECT", "1"}, {"GET", "{shop}"}}),
                testing::ElementsAre(Bulk("2"), Ok(), Bulk("1")));
    node.Stop();
  }
}

}  // namespace
}  // namespace footfall::test
