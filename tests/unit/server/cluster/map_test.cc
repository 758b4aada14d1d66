// The slot map, and how a node finds itself in it.
#include <string>

#include <gmock/gmock.h>

#include "server/cluster/hosts.h"
#include "server/cluster/topology.h"
#include "unit/server/cluster/settings.h"

namespace footfall::test {
namespace {

using cluster::SlotMap;
using testing::ElementsAre;
using testing::HasSubstr;

std::string FaultOf(std::initializer_list<std::string_view> groups) {
  return std::string(Message(SlotMap::Create(NodeSettings(1, groups).cluster_groups).status()));
}

// The address of the node that the server takes itself for, or the error.
std::string SeatOf(const config::Settings& settings) {
  const auto topology = cluster::Topology::Create(settings);
  return topology.ok() ? (*topology)->layout()->own_address.ToString()
                       : std::string(Message(topology.status()));
}

TEST(SlotMapTest, RangesAreSortedAndJoined) {
  const auto settings = NodeSettings(1, {"a 16383,10-99,0-9 h:1", "b 100-16382 h:2"});
  const SlotMap map = SlotMap::Create(settings.cluster_groups).value();
  EXPECT_THAT(cluster::RangesOf(map.groups()[0].slots),
              ElementsAre(config::SlotRange{0, 99}, config::SlotRange{16383, 16383}));
  for (const int slot : {0, 99, 16383}) EXPECT_EQ(map.GroupOf(slot), 0) << slot;
  for (const int slot : {100, 16382}) EXPECT_EQ(map.GroupOf(slot), 1) << slot;
}

TEST(SlotMapTest, AGapIsRefused) {
  EXPECT_EQ(FaultOf({"a 1-16383 h:1"}), "slots 0-0 are in no group");
  EXPECT_EQ(FaultOf({"a 0-9 h:1", "b 20-16383 h:2"}), "slots 10-19 are in no group");
  EXPECT_EQ(FaultOf({"a 0-16000 h:1"}), "slots 16001-16383 are in no group");
}

TEST(SlotMapTest, WhatIsGivenTwiceIsRefused) {
  EXPECT_EQ(FaultOf({"a 0-9 h:1", "b 9-16383 h:2"}),
            "slot 9 is given to group a and again to group b");
  EXPECT_EQ(FaultOf({"a 0-16383,5 h:1"}), "slot 5 is given to group a and again to group a");
  EXPECT_EQ(FaultOf({"a 0-9 h:1", "a 10-16383 h:2"}), "two groups are named a");
  EXPECT_EQ(FaultOf({"a 0-9 h:1", "b 10-16383 h:2 h:1"}), "h:1 is there twice");
}

TEST(SeatTest, AClusterNeedsAMap) {
  EXPECT_THAT(SeatOf(NodeSettings(7001, {})), HasSubstr("needs a slot map"));
}

TEST(SeatTest, ANodeFindsItselfByEitherPort) {
  EXPECT_EQ(SeatOf(NodeSettings(7004)), "127.0.0.1:7004");
  config::Settings settings = NodeSettings(7005);
  EXPECT_THAT(SeatOf(settings), HasSubstr("no node has this server's port and address"));
  settings.tls_port = 7002;
  EXPECT_EQ(SeatOf(settings), "127.0.0.1:7002");
}

TEST(SeatTest, NodesWithOnePortAreToldApartByAddress) {
  config::Settings settings = NodeSettings(7001, {"a 0-16383 127.0.0.1:7001 127.0.0.2:7001"});
  settings.bind = {"-127.0.0.2"};
  EXPECT_EQ(SeatOf(settings), "127.0.0.2:7001");
  settings.bind = {"*"};
  EXPECT_THAT(SeatOf(settings), HasSubstr("more than one node has"));
  settings.cluster_announce_ip = "127.0.0.1";
  EXPECT_EQ(SeatOf(settings), "127.0.0.1:7001");
}

TEST(SeatTest, AnnouncedValuesReplaceThoseThatItListensOn) {
  config::Settings settings = NodeSettings(7001, {"a 0-16383 127.0.0.1:7001 uv.example:17001"});
  settings.cluster_announce_ip = "uv.example";
  settings.cluster_announce_port = 17001;
  EXPECT_EQ(SeatOf(settings), "uv.example:17001");
}

TEST(SeatTest, ANameStandsForItsAddress) {
  const auto settings = NodeSettings(7002, {"a 0-16383 localhost:7001 localhost:7002"});
  EXPECT_EQ(SeatOf(settings), "localhost:7002");
  const SlotMap map = SlotMap::Create(settings.cluster_groups).value();
  EXPECT_EQ(FindNode(map.groups()[0], {"127.0.0.1", 7002}), 1);
  EXPECT_EQ(FindNode(map.groups()[0], {"127.0.0.2", 7002}), std::nullopt);
}

}  // namespace
}  // namespace footfall::test
