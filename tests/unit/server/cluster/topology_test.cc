#include "server/cluster/topology.h"

#include <memory>
#include <optional>

#include <gmock/gmock.h>

#include "base/io/posix_file_system.h"
#include "server/cluster/role_file.h"
#include "support/temp_directory.h"
#include "unit/server/cluster/settings.h"

namespace footfall::test {
namespace {

using cluster::Topology;
using config::Address;

class TopologyTest : public testing::Test {
 protected:
  static Address At(int port) { return {"127.0.0.1", port}; }
  int PrimaryPort(std::size_t group) const {
    return topology_->layout()->PrimaryOf(group).address.port;
  }

  std::unique_ptr<Topology> topology_ = Topology::Create(NodeSettings(7002)).value();
};

TEST_F(TopologyTest, ALaggingSentinelCannotTurnTheViewBack) {
  EXPECT_EQ(PrimaryPort(1), 7003);
  topology_->NoteAnswer(0, "b", {.primary = At(7004), .epoch = 4});
  topology_->NoteAnswer(1, "b", {.primary = At(7003), .epoch = 3});
  EXPECT_EQ(PrimaryPort(1), 7004);
  EXPECT_EQ(PrimaryPort(0), 7001);
  topology_->NoteAnswer(1, "b", {.primary = At(7003), .epoch = 5});
  EXPECT_EQ(PrimaryPort(1), 7003);
}

TEST_F(TopologyTest, SentinelsThatAreSetUpAfreshAreBelievedOnceAllAre) {
  for (const int sentinel : {0, 1})
    topology_->NoteAnswer(sentinel, "b", {.primary = At(7004), .epoch = 4});
  topology_->NoteAnswer(0, "b", {.primary = At(7003), .epoch = 0});
  EXPECT_EQ(PrimaryPort(1), 7004);
  topology_->NoteAnswer(1, "b", {.primary = At(7003), .epoch = 0});
  EXPECT_EQ(PrimaryPort(1), 7003);
}

TEST_F(TopologyTest, APromotionHoldsUntilSentinelHasNews) {
  topology_->NoteAnswer(0, "a", {.primary = At(7001), .epoch = 1});
  topology_->NoteOwnRole(std::nullopt);
  topology_->NoteAnswer(0, "a", {.primary = At(7001), .epoch = 1});
  EXPECT_EQ(PrimaryPort(0), 7002);
  topology_->NoteAnswer(0, "a", {.primary = At(7001), .epoch = 2});
  EXPECT_EQ(PrimaryPort(0), 7001);
}

TEST_F(TopologyTest, ANodeNeverCallsItselfDown) {
  topology_->NoteAnswer(0, "a", {.primary = At(7001), .down = {At(7001), At(7002)}});
  EXPECT_THAT(topology_->layout()->views[0].down, testing::ElementsAre(0));
}

class RoleFileTest : public testing::Test {
 protected:
  config::Settings Node(int port, std::optional<Address> replicaof = std::nullopt) const {
    config::Settings settings = NodeSettings(port);
    settings.dir = directory_.path();
    settings.replicaof = std::move(replicaof);
    return settings;
  }
  static auto FirstPrimary(const config::Settings& settings) {
    return cluster::FirstPrimary(*Topology::Create(settings).value(), settings);
  }

  const Address elsewhere_{"127.0.0.1", 6379};
  TempDirectory directory_;
  io::PosixFileSystem files_;
};

TEST_F(RoleFileTest, WithoutOneTheSettingOrElseTheMapDecides) {
  EXPECT_EQ(FirstPrimary(Node(7003)).value(), std::nullopt);
  EXPECT_EQ(FirstPrimary(Node(7004)).value(), (Address{"127.0.0.1", 7003}));
  EXPECT_EQ(FirstPrimary(Node(7004, elsewhere_)).value(), elsewhere_);
}

TEST_F(RoleFileTest, TheStoredRoleComesFirst) {
  ASSERT_EQ(cluster::SaveRole(files_, Node(7004)), absl::OkStatus());
  EXPECT_EQ(FirstPrimary(Node(7004, elsewhere_)).value(), std::nullopt);
  ASSERT_EQ(cluster::SaveRole(files_, Node(7003, elsewhere_)), absl::OkStatus());
  EXPECT_EQ(FirstPrimary(Node(7003)).value(), elsewhere_);
}

TEST_F(RoleFileTest, ADamagedOneIsNamed) {
  WriteFile(directory_.path() / "cluster-role", "replicaof 127.0.0.1\n");
  EXPECT_THAT(std::string(Message(FirstPrimary(Node(7003)).status())),
              testing::HasSubstr("cluster-role:1"));
}

}  // namespace
}  // namespace footfall::test
