// Keys in slots that the node's group does not hold, as on their way in or out.
#include "data/keyspace/shard_lock.h"
#include "data/series/ledger_store.h"
#include "server/cluster/membership.h"
#include "support/command_fixture.h"
#include "unit/server/cluster/settings.h"

namespace footfall::test {
namespace {

class ForeignKeysTest : public CommandTest {
 protected:
  ForeignKeysTest() : CommandTest(NodeSettings(7001)) {}

  // The slot of {shop}, with whatever keys it has.
  void GiveShopTo(std::size_t group) {
    const keyspace::ShardLock lock(services().keyspace, keyspace::kAllShards);
    const cluster::Membership membership(services().keyspace, services().cluster);
    cluster::GroupRecord record = membership.record();
    record.map.Assign(cluster::ParseSlotSet("3808").value(), group);
    changes::Journal journal(services().persistence.changes());
    membership.Store(record, journal);
  }

  Words AllSeries() {
    Words names;
    std::string cursor = "0";
    do {
      const Reply page = RunWords({"UV.SERIES", cursor});
      cursor = page.elements.at(0).text;
      std::ranges::copy(page.elements.at(1).strings(), std::back_inserter(names));
    } while (cursor != "0");
    return names;
  }
};

TEST_F(ForeignKeysTest, NoListingShowsThem) {
  Run("UV.ADD uv:{shop} 2020-01-01 ann");
  Run("UV.ADD uv:{news} 2020-01-01 ann");
  GiveShopTo(1);
  const Reply own = Array({Bulk("uv:{news}:20200101")});
  EXPECT_EQ(Run("KEYS *"), own);
  EXPECT_EQ(Run("SCAN 0 COUNT 1000").elements.at(1), own);
  for (int draw = 0; draw < 20; ++draw) EXPECT_EQ(Run("RANDOMKEY"), own.elements[0]);
  EXPECT_EQ(Run("DBSIZE"), Integer(1));
  EXPECT_EQ(AllSeries(), Words{"uv:{news}"});
  EXPECT_EQ(InfoField(Run("CLUSTER INFO"), "cluster_foreign_keys"), "1");

  Run("DEL uv:{news}:20200101");
  EXPECT_EQ(Run("RANDOMKEY"), Null());
}

TEST_F(ForeignKeysTest, TheyExpireOnlyOnceTheirSlotIsHeld) {
  Run("SET shop 1 EX 10");
  GiveShopTo(1);
  clock().Advance(1min);
  ExpireKeys();
  EXPECT_EQ(Run("CLUSTER COUNTKEYSINSLOT 3808"), Integer(1));
  GiveShopTo(0);
  ExpireKeys();
  EXPECT_EQ(Run("CLUSTER COUNTKEYSINSLOT 3808"), Integer(0));
}

TEST_F(ForeignKeysTest, NoneIsEvicted) {
  Run("SET shop 1 EX 10");
  Run("SET news 1 EX 100");
  GiveShopTo(1);
  clock().Advance(1min);
  ExpireKeys();
  for (const char* policy : {"volatile-ttl", "allkeys-random"}) {
    Configure("maxmemory-policy", policy);
    Configure("maxmemory", "1");
    EXPECT_THAT(Run("SET news 2").text, testing::StartsWith("OOM"));
    EXPECT_EQ(Run("CLUSTER COUNTKEYSINSLOT 3808"), Integer(1));
    EXPECT_EQ(Run("DBSIZE"), Integer(0));
  }
}

TEST_F(ForeignKeysTest, SettingsWithNewAddressesDoNotBringMovedSlotsBack) {
  {
    const keyspace::ShardLock lock(services().keyspace, keyspace::kAllShards);
    const cluster::Membership membership(services().keyspace, services().cluster);
    const auto stored = cluster::GroupRecord::Decode(
        "cluster configured\ngroup a 0 old:1\ngroup b 0 old:2\nslots 0-4000 a 0\n"
        "slots 4001-16383 b 1");
    changes::Journal journal(services().persistence.changes());
    membership.WriteKey(stored.value(), journal);
    ASSERT_EQ(membership.Load(), absl::OkStatus());
  }
  EXPECT_EQ(Run("GET shop"), Null());
  EXPECT_EQ(Run("GET news"), Err("CLUSTERDOWN This node lacks the keys of slot 5161"));
}

TEST_F(ForeignKeysTest, LossTablesMergeByTheLaterDay) {
  const keyspace::ShardLock lock(services().keyspace, keyspace::kAllShards);
  const keyspace::Database database = keyspace::Database(services().keyspace, 0, {}).AsStored();
  series::MergeFoldedLosses(database, 5, 0, "abcxyz");
  series::MergeFoldedLosses(database, 5, 0, "abdxaa");
  series::MergeFoldedLosses(database, 5, 3, "aaa\xff..");
  std::string scratch;
  EXPECT_EQ(database.Open(services().keyspace.MakeKey("__footfall:losses:5")).value().View(scratch),
            "abdxyz\xff..");
}

}  // namespace
}  // namespace footfall::test
