// How maps change and merge, and what a node makes of another's.
#include <random>

#include <gmock/gmock.h>

#include "server/cluster/topology.h"
#include "server/migration/outbound.h"
#include "support/reply.h"
#include "tools/cluster/hash_tags.h"
#include "tools/cluster/share.h"
#include "unit/server/cluster/settings.h"

namespace footfall::test {
namespace {

using cluster::GroupRecord;
using cluster::PrintSlotSet;
using cluster::SlotMap;
using Stage = cluster::Transfer::Stage;

cluster::SlotSet Slots(std::string_view text) { return cluster::ParseSlotSet(text).value(); }

SlotMap ThreeGroups() {
  const auto settings = NodeSettings(1, {"a 0-5460 h:1", "b 5461-10922 h:2", "c 10923-16383 h:3"});
  return SlotMap::Create(settings.cluster_groups).value();
}

SlotMap Merged(const SlotMap& own, const SlotMap& other) {
  return own.MergedWith(other).value().value_or(own);
}

TEST(MapMergeTest, GroupsThatGiveSlotsAwayAtOnceEndWithOneMap) {
  std::mt19937 random(1);
  std::vector<SlotMap> maps(3, ThreeGroups());
  for (int step = 0; step < 60; ++step) {
    const std::size_t group = random() % 3;
    if (random() % 2 == 0) {
      maps[group] = Merged(maps[group], maps[random() % 3]);
      continue;
    }
    const cluster::SlotSet some = ~cluster::SlotSet() >> random() % 16384 << random() % 16384;
    maps[group].Assign(some & maps[group].groups()[group].slots, random() % 3);
    // No slot ever has two groups that take it for their own.
    for (std::size_t other = 0; other < 3; ++other) {
      const auto shared = maps[group].groups()[group].slots & maps[other].groups()[other].slots;
      ASSERT_TRUE(other == group || shared.none());
    }
  }
  const std::string all = Merged(Merged(maps[0], maps[1]), maps[2]).Encode();
  EXPECT_EQ(Merged(maps[2], Merged(maps[1], maps[0])).Encode(), all);
  EXPECT_EQ(SlotMap::Decode(all).value().Encode(), all);
}

TEST(MapMergeTest, ARemovedGroupDoesNotComeBack) {
  const SlotMap with = ThreeGroups().WithNodes("d", Split("h:4")).value();
  const SlotMap without = with.WithNodes("d", {}).value();
  EXPECT_EQ(Merged(without, with).FindGroup("d"), std::nullopt);
  EXPECT_EQ(Merged(with, without).FindGroup("d"), std::nullopt);
  EXPECT_EQ(Message(with.WithNodes("a", {}).status()), "group a still has slots 0-5460");
  EXPECT_EQ(Message(with.WithNodes("e", Split("h:4")).status()), "h:4 is there twice");
}

TEST(MapMergeTest, AnotherClustersMapIsNotTaken) {
  const SlotMap other = SlotMap::Found("a", Split("h:1")).value();
  EXPECT_EQ(Message(ThreeGroups().MergedWith(other).status()),
            "its map is that of another cluster");
}

TEST(MapMergeTest, ClustersFromSettingsAreToldApartByTheirNodes) {
  const auto other = SlotMap::Create(NodeSettings(1, {"a 0-16383 h:9"}).cluster_groups).value();
  EXPECT_FALSE(ThreeGroups().MergedWith(other).ok());
  EXPECT_TRUE(ThreeGroups().CompareWith(other).disputed.none());
}

TEST(MapMergeTest, ADamagedMapIsRefused) {
  const std::string start = "cluster x\ngroup a 1 h:1\n";
  for (const char* rest : {"", "slots 0-16383 b 1", "slots 0-16383 a -1", "slots 0-16384 a 1",
                           "slots 0-16383 a 1\nslots 5 a 2", "slots 0-16383 a 1\nhello",
                           "slots 0-16383 a 1\ngroup b 1 nowhere"}) {
    EXPECT_FALSE(SlotMap::Decode(start + rest).ok()) << rest;
  }
  EXPECT_TRUE(SlotMap::Decode(start + "slots 0-16383 a 1").ok());
}

TEST(GroupRecordTest, SlotsAreTakenOnlyWithAWholeCopy) {
  SlotMap newer = ThreeGroups();
  newer.Assign(Slots("0-9"), 1);
  for (const Stage stage : {Stage::kCopying, Stage::kWhole, Stage::kDropping}) {
    GroupRecord record{.map = ThreeGroups(), .transfer = {{stage, Slots("0-9"), "a", "id"}}};
    record.Adopt(newer, {"h", 2});
    EXPECT_EQ(PrintSlotSet(record.lacking), stage == Stage::kWhole ? "" : "0-9");
    EXPECT_EQ(record.transfer.has_value(), stage != Stage::kWhole);
    EXPECT_EQ(GroupRecord::Decode(record.Encode()).value().Encode(), record.Encode());
  }
}

TEST(GroupRecordTest, KeysThatWereGivenAwayStayIfTheirSlotsAreClaimed) {
  GroupRecord record{.map = ThreeGroups(), .transfer = {{Stage::kGiven, Slots("0-9"), "b", "id"}}};
  record.map.Assign(Slots("0-9"), 1);
  SlotMap claimed = record.map;
  claimed.Assign(Slots("0-4"), 1);
  record.Adopt(claimed, {"h", 1});
  EXPECT_EQ(PrintSlotSet(record.transfer.value().slots), "5-9");
}

TEST(HelloTest, ADisputeLastsWhileTheOtherNodeMayBeServing) {
  const auto topology = cluster::Topology::Create(NodeSettings(7001)).value();
  const auto theirs = NodeSettings(1, {"a 0-99 127.0.0.1:7001", "b 100-16383 127.0.0.1:7003"});
  const config::Address node{"127.0.0.1", 7003};
  topology->NoteHello(node,
                      cluster::Hello{.map = SlotMap::Create(theirs.cluster_groups)->Encode()});
  EXPECT_EQ(PrintSlotSet(topology->layout()->disputed), "100-8191,16383");
  topology->NoteHello(node, absl::DeadlineExceededError("silent"));
  EXPECT_EQ(PrintSlotSet(topology->layout()->served), "0-99");
  topology->NoteHello(node, absl::UnavailableError("refused"));
  EXPECT_EQ(PrintSlotSet(topology->layout()->served), "0-8191,16383");
}

TEST(BatcherTest, ItKeepsWhatTouchesTheSlotsHoweverTheStreamIsSplit) {
  const auto encoded = [](std::initializer_list<std::string_view> lines) {
    resp::Writer commands;
    for (const std::string_view line : lines) commands.Strings(Split(line));
    return std::string(commands.buffer().view());
  };
  const std::string stream = encoded(
      {"SELECT 0", "MULTI", "INCR shop", "INCR docs", "EXEC", "SCRIPT FLUSH",
       "SET __footfall:ledger:uv:{shop} x", "SET __footfall:ledger:uv:{docs} x",
       "SET __footfall:policies x", "SETRANGE __footfall:losses:5 0 abc", "SELECT 1", "DEL shop"});
  migration::Batcher batcher(Slots("0,3808"));
  for (const char byte : stream) ASSERT_EQ(batcher.Add({&byte, 1}), absl::OkStatus());
  EXPECT_EQ(batcher.TakeBatch(), encoded({"INCR shop", "SET __footfall:ledger:uv:{shop} x",
                                          "SETRANGE __footfall:losses:5 0 abc"}));
  EXPECT_EQ(batcher.size_bytes(), 0);
}

TEST(ClusterToolTest, AnEvenShareComesFromThoseWithTheMost) {
  SlotMap map = ThreeGroups().WithNodes("d", Split("h:4")).value();
  const cluster::SlotSet share = cluster_tool::SlotsForEvenShare(map, 3);
  EXPECT_EQ(PrintSlotSet(share), "4096-5460,9557-10922,15019-16383");
  map.Assign(share, 3);
  EXPECT_TRUE(cluster_tool::SlotsForEvenShare(map, 3).none());
}

TEST(ClusterToolTest, AnyNameGetsAHashTag) {
  EXPECT_EQ(cluster_tool::WithHashTag("uv:page:42"), "uv:page:{42}");
  for (const char* name : {"uv", "uv:", ":", "a{}b", "a{b", "}{", "a:{}"})
    EXPECT_NE(keyspace::HashTagOf(cluster_tool::WithHashTag(name)), "") << name;
}

}  // namespace
}  // namespace footfall::test
