// The replies are those of Redis 8.8 in cluster mode, but where docs/replication.md says otherwise.
#include <string>

#include "server/cluster/topology.h"
#include "support/command_fixture.h"
#include "unit/server/cluster/settings.h"

namespace footfall::test {
namespace {

const Reply kCrossSlot = Err("CROSSSLOT Keys in request don't hash to the same slot");
const Reply kMovedDocs = Err("MOVED 13556 127.0.0.1:7003");

// The first node of group a.
class NodeTest : public CommandTest {
 protected:
  NodeTest() : CommandTest(NodeSettings(7001)) {}

  void SentinelSays(std::size_t group, const cluster::GroupView& view) {
    const auto address = [&](std::size_t node) {
      return config::Address{"127.0.0.1", static_cast<int>(7001 + 2 * group + node)};
    };
    cluster::SentinelAnswer answer{address(view.primary), view.epoch};
    std::ranges::transform(view.down, std::back_inserter(answer.down), address);
    services().cluster.NoteAnswer(0, group == 0 ? "a" : "b", answer);
  }
  std::string Id(int port) {
    return services()
        .cluster.layout()
        ->map()
        .groups()[(port - 7001) / 2]
        .nodes[(port - 7001) % 2]
        .id;
  }
  Reply InSlots(int port) {
    return Array({Bulk("127.0.0.1"), Integer(port), Bulk(Id(port)), Array({})});
  }
  void ExpectError(std::string_view line, const std::string& start) {
    EXPECT_THAT(Run(line).text, testing::StartsWith(start)) << line;
  }
};

TEST_F(NodeTest, ItSaysThatItIsInACluster) {
  EXPECT_EQ(Info("redis_mode"), "cluster");
  EXPECT_EQ(Info("cluster_enabled"), "1");
  EXPECT_THAT(Run("HELLO 2").elements, testing::Contains(Bulk("cluster")));
}

TEST_F(NodeTest, KeysOfOtherGroupsAreRedirected) {
  EXPECT_EQ(Run("PFADD {shop}:a ann"), Integer(1));
  for (const char* line :
       {"PFADD docs ann", "PFCOUNT {docs}:a {docs}:b", "WATCH docs", "MEMORY USAGE docs",
        "UV.COUNT uv:{docs} today", "EVAL 'return' 1 docs"}) {
    EXPECT_EQ(Run(line), kMovedDocs) << line;
  }
  SentinelSays(1, {.primary = 1, .epoch = 1});
  EXPECT_EQ(Run("GET docs"), Err("MOVED 13556 127.0.0.1:7004"));
}

TEST_F(NodeTest, ACommandKeepsToOneSlot) {
  for (const char* line : {"PFCOUNT shop news", "PFCOUNT docs shop", "WATCH shop news",
                           "UV.RENAME uv:{shop} uv:{news}", "EVAL 'return' 2 shop news"}) {
    EXPECT_EQ(Run(line), kCrossSlot) << line;
  }
  ExpectError("UV.ADD shop * ann", "CROSSSLOT Series \"shop\" needs a hash tag");
}

TEST_F(NodeTest, OnlyDatabaseZeroIsThere) {
  EXPECT_EQ(Run("SELECT 0"), Ok());
  for (const char* line : {"SELECT 1", "SELECT 99", "SELECT -1"}) {
    EXPECT_EQ(Run(line), Err("ERR SELECT is not allowed in cluster mode")) << line;
  }
  EXPECT_EQ(Run("MOVE shop 1"), Err("ERR MOVE is not allowed in cluster mode"));
  EXPECT_EQ(Run("SWAPDB 0 1"), Err("ERR SWAPDB is not allowed in cluster mode"));
  ExpectError("COPY shop {shop}:b DB 1", "ERR Copying to another database is not allowed");
}

TEST_F(NodeTest, ATransactionKeepsToOneSlotOfThisGroup) {
  using testing::ElementsAre;
  const Reply queued = Simple("QUEUED");
  EXPECT_THAT(client().SendBatch({{"MULTI"}, {"INCR", "shop"}, {"INCR", "news"}, {"EXEC"}}),
              ElementsAre(Ok(), queued, queued, kCrossSlot));
  EXPECT_THAT(client().SendBatch({{"MULTI"}, {"INCR", "shop"}, {"INCR", "docs"}, {"EXEC"}}),
              ElementsAre(Ok(), queued, kMovedDocs,
                          Err("EXECABORT Transaction discarded because of previous errors.")));
  EXPECT_THAT(client().SendBatch({{"MULTI"}, {"INCR", "shop"}, {"INCR", "{shop}:b"}, {"EXEC"}}),
              ElementsAre(Ok(), queued, queued, Array({Integer(1), Integer(1)})));
}

TEST_F(NodeTest, AScriptKeepsToThisGroup) {
  EXPECT_EQ(Run(R"x(EVAL "return redis.call('incr', KEYS[1])" 1 shop)x"), Integer(1));
  for (const char* keys : {"0", "1 shop"}) {
    ExpectError(std::string(R"x(EVAL "return redis.call('get', 'docs')" )x") + keys,
                "ERR Script attempted to access a non local key in a cluster node");
  }
  EXPECT_EQ(Run(R"(EVAL "#!lua flags=no-cluster\nreturn 1" 0)"),
            Err("ERR Can not run script on cluster, 'no-cluster' flag is set."));
}

TEST_F(NodeTest, AShebangKeepsAScriptToOneSlotUnlessItSaysOtherwise) {
  const auto eval = [&](const std::string& first_line) {
    return RunWords({"EVAL", first_line + "\nreturn redis.call('incr', 'news')", "1", "shop"});
  };
  EXPECT_EQ(eval(""), Integer(1));
  EXPECT_THAT(eval("#!lua").text, testing::HasSubstr("keys that do not hash to the same slot"));
  EXPECT_EQ(eval("#!lua flags=allow-cross-slot-keys"), Integer(2));
}

TEST_F(NodeTest, AReplicaServesOnlyReadsAndOnlyAfterReadOnly) {
  const Reply moved = Err("MOVED 3808 127.0.0.1:7002");
  Run("PFADD shop ann");
  Run("REPLICAOF 127.0.0.1 7002");
  for (const char* undo : {"READWRITE", "RESET"}) {
    EXPECT_EQ(Run("PFCOUNT shop"), moved);
    EXPECT_EQ(Run("READONLY"), Ok());
    EXPECT_EQ(Run("PFCOUNT shop"), Integer(1));
    EXPECT_EQ(Run(R"x(EVAL "return redis.call('pfcount', KEYS[1])" 1 shop)x"), Integer(1));
    EXPECT_EQ(Run(R"(EVAL "#!lua flags=no-writes\nreturn 1" 1 shop)"), Integer(1));
    EXPECT_EQ(Run(R"(EVAL "#!lua\nreturn 1" 1 shop)"), moved);
    EXPECT_EQ(Run("PFADD shop bob"), moved);
    EXPECT_EQ(Run("PFCOUNT docs"), kMovedDocs);
    Run(undo);
  }
  EXPECT_EQ(Run("PFCOUNT shop"), moved);
}

TEST_F(NodeTest, APrimaryThatSentinelHasReplacedTakesNoWrite) {
  const Reply moved = Err("MOVED 3808 127.0.0.1:7002");
  Run("INCR shop");
  TestClient& queuing = Connect();
  queuing.SendBatch({{"MULTI"}, {"INCR", "shop"}});
  SentinelSays(0, {.primary = 1, .epoch = 1});

  EXPECT_EQ(Run("INCR shop"), moved);
  EXPECT_EQ(queuing.Run("EXEC").type, '-');
  ExpectError(R"x(EVAL "return redis.call('incr', 'shop')" 0)x", "ERR Script attempted");
  ExpectError("FLUSHALL", "READONLY");
  SentinelSays(0, {.primary = 0, .epoch = 2});
  EXPECT_EQ(Run("GET shop"), Bulk("1"));
}

TEST_F(NodeTest, InfoCountsNodesAndSlots) {
  SentinelSays(1, {.primary = 0, .epoch = 3, .down = {0}});
  EXPECT_EQ(Run("CLUSTER INFO").text,
            "cluster_state:ok\r\ncluster_slots_assigned:16384\r\ncluster_slots_ok:8193\r\n"
            "cluster_slots_pfail:0\r\ncluster_slots_fail:8191\r\ncluster_known_nodes:4\r\n"
            "cluster_size:2\r\ncluster_current_epoch:3\r\ncluster_my_epoch:0\r\n"
            "cluster_foreign_keys:0\r\ncluster_map_epoch:0\r\ncluster_slots_disputed:0\r\n");
}

TEST_F(NodeTest, AnIdIsTheSha1OfTheAddress) {
  EXPECT_EQ(Run("CLUSTER MYID"), Bulk("73e424d53fc3edc27f2c55eb2808f7bdd833f129"));
}

TEST_F(NodeTest, NodesListsRolesAndSlots) {
  SentinelSays(1, {.primary = 1, .epoch = 3, .down = {0}});
  EXPECT_EQ(Run("CLUSTER NODES").text,
            Id(7001) + " 127.0.0.1:7001@0 myself,master - 0 0 0 connected 0-8191 16383\n" +  //
                Id(7002) + " 127.0.0.1:7002@0 slave " + Id(7001) + " 0 0 0 connected\n" +    //
                Id(7004) + " 127.0.0.1:7004@0 master - 0 0 3 connected 8192-16382\n" +       //
                Id(7003) + " 127.0.0.1:7003@0 slave,fail " + Id(7004) + " 0 0 3 disconnected\n");
}

TEST_F(NodeTest, SlotsLeavesOutReplicasThatAreDown) {
  SentinelSays(1, {.primary = 1, .epoch = 3, .down = {0}});
  EXPECT_EQ(Run("CLUSTER SLOTS"),
            Array({Array({Integer(0), Integer(8191), InSlots(7001), InSlots(7002)}),
                   Array({Integer(8192), Integer(16382), InSlots(7004)}),
                   Array({Integer(16383), Integer(16383), InSlots(7001), InSlots(7002)})}));
}

TEST_F(NodeTest, ShardsDescribesEachGroup) {
  const auto node = [&](int port, const char* role, const char* health) {
    return Array({Bulk("id"), Bulk(Id(port)), Bulk("port"), Integer(port), Bulk("ip"),
                  Bulk("127.0.0.1"), Bulk("endpoint"), Bulk("127.0.0.1"), Bulk("role"), Bulk(role),
                  Bulk("replication-offset"), Integer(0), Bulk("health"), Bulk(health)});
  };
  SentinelSays(1, {.primary = 1, .epoch = 3, .down = {0}});
  const Reply shards = Run("CLUSTER SHARDS");
  ASSERT_EQ(shards.elements.size(), 2);
  EXPECT_EQ(shards.elements[1],
            Array({Bulk("slots"), Array({Integer(8192), Integer(16382)}), Bulk("nodes"),
                   Array({node(7004, "master", "online"), node(7003, "replica", "fail")})}));
}

TEST_F(NodeTest, TheKeysOfASlotAreCountedAndListed) {
  EXPECT_EQ(Run("CLUSTER KEYSLOT uv:{shop}:20261107"), Integer(3808));
  Run("MSET shop 1 {shop}:a 1 {shop}:b 1");
  Run("SET news 1");
  Run("DEL {shop}:b");
  EXPECT_EQ(Run("CLUSTER COUNTKEYSINSLOT 3808"), Integer(2));
  EXPECT_EQ(Run("CLUSTER COUNTKEYSINSLOT 13556"), Integer(0));
  EXPECT_THAT(Run("CLUSTER GETKEYSINSLOT 3808 9").strings(),
              testing::UnorderedElementsAre("shop", "{shop}:a"));
  EXPECT_EQ(Run("CLUSTER GETKEYSINSLOT 3808 1").elements.size(), 1);
  EXPECT_EQ(Run("CLUSTER GETKEYSINSLOT 3808 0"), Array({}));
  Run("FLUSHALL");
  EXPECT_EQ(Run("CLUSTER COUNTKEYSINSLOT 3808"), Integer(0));
}

TEST_F(NodeTest, ABadSlotOrCountIsRefused) {
  EXPECT_EQ(Run("CLUSTER COUNTKEYSINSLOT 16384"), Err("ERR Invalid slot"));
  EXPECT_EQ(Run("CLUSTER COUNTKEYSINSLOT x"), kNotAnInteger);
  EXPECT_EQ(Run("CLUSTER GETKEYSINSLOT -1 1"), Err("ERR Invalid slot or number of keys"));
  EXPECT_EQ(Run("CLUSTER GETKEYSINSLOT 1 -1"), Err("ERR Invalid slot or number of keys"));
}

using NoClusterTest = CommandTest;

TEST_F(NoClusterTest, TheCommandsSayThatItIsOff) {
  for (const char* line : {"CLUSTER SLOTS", "CLUSTER MEET", "READONLY", "READWRITE"}) {
    EXPECT_EQ(Run(line), Err("ERR This instance has cluster support disabled")) << line;
  }
  EXPECT_EQ(Run(R"(EVAL "#!lua flags=no-cluster\nreturn 1" 0)"), Integer(1));
}

}  // namespace
}  // namespace footfall::test
