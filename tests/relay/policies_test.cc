// UV.POLICY on real nodes. The rules of merging are in tests/unit/server/relay.
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

#include <absl/time/clock.h>
#include <absl/time/time.h>
#include <fmt/core.h>

#include "cluster/growing.h"
#include "relay/two_groups.h"

namespace footfall::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

// Each is a glob and its keep-days.
Words PoliciesOn(const FootfallProcess& node) {
  Words policies;
  for (const Reply& policy : node.Connect().Run("UV.POLICY LIST").elements)
    policies.push_back(policy.elements.at(1).text + " " + policy.elements.at(7).text);
  return policies;
}

void AwaitPolicies(const FootfallProcess& node, const Words& policies) {
  WaitUntil("a node has the policies", [&] { return PoliciesOn(node) == policies; });
}

Words AwaitDisagreements(const FootfallProcess& node, std::size_t count) {
  Words sentences;
  WaitUntil("a node knows how many disagreements there are", [&] {
    sentences = node.Connect().Run("CLUSTER POLICIES").strings();
    return sentences.size() == count;
  });
  return sentences;
}

TEST(ClusterPoliciesTest, ACommandOnAnyNodeIsInEveryGroupByItsReply) {
  Cluster cluster(Cluster::Watch::kUnwatched);
  auto& [a, b, c] = cluster.groups();
  for (const Cluster::Group& group : cluster.groups())
    ASSERT_EQ(group.first.Connect().Run("UV.ADD uv:" + group.tag + " * ann"), Ok());

  Client replica = b.second.Connect();
  EXPECT_EQ(replica.Run("UV.POLICY SET uv* keep-days 30"), Ok());
  for (const Cluster::Group& group : cluster.groups()) {
    EXPECT_THAT(PoliciesOn(group.first), ElementsAre("uv* 30"));
    AwaitPolicies(group.second, {"uv* 30"});
  }
  EXPECT_EQ(replica.Run("UV.POLICY APPLY uv*"), Integer(3));
  EXPECT_THAT(replica.Run("UV.POLICY APPLY ads*").text, StartsWith("ERR no policy has the glob"));
  EXPECT_THAT(replica.Run("UV.POLICY SET uv* keep-days 0").text, StartsWith("ERR keep-days"));
  EXPECT_THAT(c.first.Connect().Pipeline({Split("UV.POLICY DEL uv*"), Split("UV.POLICY DEL uv*")}),
              ElementsAre(Integer(1), Integer(0)));
  EXPECT_THAT(PoliciesOn(a.first), IsEmpty());
}

using SharedPoliciesTest = TwoGroupsTest;

TEST_F(SharedPoliciesTest, ChangesAtTheSameTimeAllStayInOneOrder) {
  StartBoth();
  Client one = a_.Connect();
  Client other = b_.Connect();
  for (int i = 0; i < 10; ++i) {
    one.Send(Encode(Split(fmt::format("UV.POLICY SET a{}* keep-days 1", i))));
    other.Send(Encode(Split(fmt::format("UV.POLICY SET b{}* keep-days 2", i))));
  }
  for (int i = 0; i < 10; ++i) {
    EXPECT_EQ(one.Read(), Ok());
    EXPECT_EQ(other.Read(), Ok());
  }
  WaitUntil("both have the same order", [&] { return PoliciesOn(a_) == PoliciesOn(b_); });
  EXPECT_EQ(PoliciesOn(a_).size(), 20);
}

TEST_F(SharedPoliciesTest, ChangesToOneGlobAtTheSameTimeAllStay) {
  StartBoth("--series 'uv* keep-days 35'");
  Client first = a_.Connect();
  Client second = a_.Connect();
  Client third = b_.Connect();
  for (int round = 11; round <= 20; ++round) {
    first.Send(Encode(Split(fmt::format("UV.POLICY SET uv* keep-days {}", round + 30))));
    second.Send(Encode(Split(fmt::format("UV.POLICY SET uv* keep-weeks {}", round))));
    third.Send(Encode(Split(fmt::format("UV.POLICY SET uv* keep-months {}", round))));
    for (Client* client : {&first, &second, &third}) ASSERT_EQ(client->Read(), Ok());
    for (const FootfallProcess* node : {&a_, &b_}) {
      const Reply policy = Run(*node, "UV.POLICY LIST").elements.at(0);
      EXPECT_EQ(policy.elements.at(7), Integer(round + 30));
      EXPECT_EQ(policy.elements.at(9), Integer(round));
      EXPECT_EQ(policy.elements.at(11), Integer(round));
    }
  }
}

TEST_F(SharedPoliciesTest, ChangesThatHaveMissedEachOtherAreInDispute) {
  StartBoth("--series 'uv* keep-days 35'");
  b_.Stop();
  ASSERT_EQ(Run(a_, "UV.POLICY SET uv* keep-days 400"), Ok());
  a_.Stop();
  Start(b_);
  ASSERT_EQ(Run(b_, "UV.POLICY SET uv* keep-months 13"), Ok());
  Start(a_);
  EXPECT_THAT(AwaitDisagreements(a_, 1)[0], HasSubstr("without knowledge of the other"));
  EXPECT_THAT(PoliciesOn(a_), ElementsAre("uv* 400"));
  EXPECT_THAT(Run(b_, "UV.POLICY APPLY uv*").text, HasSubstr("differ on the policy for \"uv*\""));

  EXPECT_EQ(Run(a_, "UV.POLICY SET uv* keep-months 13"), Ok());
  EXPECT_THAT(PoliciesOn(b_), ElementsAre("uv* 400"));
  AwaitDisagreements(a_, 0);
}

// Group b is down. One of its days has come due meanwhile, as has a key with an application's own
// expiry time.
class OverdueDayTest : public TwoGroupsTest {
 protected:
  static constexpr std::int64_t kDayMs = 86'400'000;

  void SetUp() override {
    const absl::Time now = absl::Now();
    const auto suffix = [&](int days_ago) {
      return absl::FormatTime("%Y%m%d", now - absl::Hours(24) * days_ago, absl::UTCTimeZone());
    };
    day_ = "uv:{docs}:" + suffix(5);
    views_ = "pv:{docs}:" + suffix(5);
    own_ = "uv:{docs}:" + suffix(6);
    const std::string today = "uv:{docs}:" + suffix(0);
    StartBoth("--series 'uv* keep-days 2'");
    for (const std::string& key : {today, day_, own_})
      ASSERT_EQ(b_.Connect().Call({"PFADD", key, "ann"}), Integer(1));
    ASSERT_EQ(b_.Connect().Call({"INCR", views_}), Integer(1));
    due_ms_ = b_.Connect().Call({"PEXPIRETIME", today}).integer() - 5 * kDayMs;
    b_.Stop();
    int logs = 0;
    for (const auto& file : std::filesystem::recursive_directory_iterator(b_.directory())) {
      if (!file.path().string().ends_with(".incr.aof")) continue;
      for (const std::string& key : {day_, views_, own_}) {
        std::ofstream(file.path(), std::ios::app)
            << Encode({"PEXPIREAT", key, std::to_string(due_ms_)});
      }
      ++logs;
    }
    ASSERT_EQ(logs, 1);
  }

  Reply DeadlineOf(const std::string& key) const { return b_.Connect().Call({"PEXPIRETIME", key}); }

  // It looks up no key, so that it is the housekeeper that removes them.
  void AwaitKeyCount(std::int64_t count) const {
    WaitUntil("keys have expired", [&] { return Run(b_, "DBSIZE") == Integer(count); });
  }

  std::string day_, views_, own_;
  std::int64_t due_ms_ = 0;
};

TEST_F(OverdueDayTest, ALaterPolicyKeepsIt) {
  ASSERT_EQ(Run(a_, "UV.POLICY SET uv* keep-days 400"), Ok());
  Start(b_);
  EXPECT_EQ(DeadlineOf(day_), Integer(due_ms_ + 398 * kDayMs));
}

TEST_F(OverdueDayTest, ItWaitsForALaterPolicyOnAGroupThatIsDown) {
  ASSERT_EQ(Run(a_, "UV.POLICY SET uv* keep-days 400"), Ok());
  a_.Stop();
  Start(b_);
  AwaitKeyCount(3);
  EXPECT_EQ(DeadlineOf(own_), Integer(-2));
  EXPECT_EQ(DeadlineOf(day_), Integer(due_ms_));
  EXPECT_EQ(b_.Connect().Call({"PFCOUNT", day_}), Integer(1));

  Start(a_);
  AwaitPolicies(b_, {"uv* 400"});
  EXPECT_EQ(DeadlineOf(day_), Integer(due_ms_ + 398 * kDayMs));
  EXPECT_EQ(DeadlineOf(views_), Integer(due_ms_ + 398 * kDayMs));
}

TEST_F(OverdueDayTest, ItWaitsWhileItsGroupCannotTakeALaterPolicy) {
  ASSERT_EQ(Run(a_, "UV.POLICY SET uv* keep-days 400"), Ok());
  Start(b_, "--min-replicas-to-write 1");
  AwaitDisagreements(b_, 1);
  EXPECT_EQ(DeadlineOf(day_), Integer(due_ms_));

  ASSERT_EQ(Run(b_, "CONFIG SET min-replicas-to-write 0"), Ok());
  AwaitPolicies(b_, {"uv* 400"});
  EXPECT_EQ(DeadlineOf(day_), Integer(due_ms_ + 398 * kDayMs));
}

TEST_F(OverdueDayTest, ItOutlastsItsGroupsOwnChangeAndTheDisputeThatFollows) {
  ASSERT_EQ(Run(a_, "UV.POLICY SET uv* keep-days 400"), Ok());
  a_.Stop();
  Start(b_);
  ASSERT_EQ(Run(b_, "UV.POLICY SET uv* keep-days 3"), Ok());
  EXPECT_EQ(DeadlineOf(day_), Integer(due_ms_ + kDayMs));

  Start(a_);
  AwaitDisagreements(b_, 1);
  b_.AwaitOutput("The policy for \"uv*\" differs");
  EXPECT_EQ(DeadlineOf(day_), Integer(due_ms_ + kDayMs));
  ASSERT_EQ(Run(a_, "UV.POLICY SET uv* keep-days 400"), Ok());
  EXPECT_EQ(DeadlineOf(day_), Integer(due_ms_ + 398 * kDayMs));
}

TEST_F(OverdueDayTest, AShorterPolicyOrAnotherZoneLeavesItWaiting) {
  a_.Stop();
  Start(b_);
  for (const char* change : {"keep-days 1", "time-zone Asia/Tokyo", "time-zone UTC"}) {
    ASSERT_EQ(Run(b_, fmt::format("UV.POLICY SET uv* {}", change)), Ok());
    EXPECT_EQ(b_.Connect().Call({"PFCOUNT", day_}), Integer(1)) << change;
  }
  ASSERT_EQ(Run(b_, "UV.POLICY SET uv* keep-days 400"), Ok());
  EXPECT_EQ(DeadlineOf(day_), Integer(due_ms_ + 398 * kDayMs));
}

TEST_F(OverdueDayTest, CommandsThatKeepItsExpiryTimeKeepTheKey) {
  a_.Stop();
  Start(b_);
  Client client = b_.Connect();
  EXPECT_EQ(client.Call({"SET", views_, "11", "KEEPTTL"}), Ok());
  EXPECT_EQ(client.Call({"INCRBYFLOAT", views_, "1"}), Bulk("12"));
  EXPECT_EQ(DeadlineOf(views_), Integer(due_ms_));

  const std::string copy = "uv:copy" + day_.substr(2), renamed = "uv:renamed" + day_.substr(2);
  EXPECT_EQ(client.Call({"COPY", day_, copy}), Integer(1));
  EXPECT_EQ(client.Call({"RENAME", day_, renamed}), Ok());
  EXPECT_EQ(DeadlineOf(copy), Integer(due_ms_));
  EXPECT_EQ(DeadlineOf(renamed), Integer(due_ms_));
}

TEST_F(OverdueDayTest, ItExpiresOnceTheOtherGroupHasNoLaterPolicy) {
  a_.Stop();
  Start(b_);
  AwaitKeyCount(3);
  Start(a_);
  AwaitKeyCount(1);
}

TEST_F(SharedPoliciesTest, ANewGlobDoesNotDecideADisputeOverAWiderOne) {
  Start(a_, "--series 'uv* keep-days 7'");
  Start(b_, "--series 'uv* keep-days 400'");
  EXPECT_THAT(Run(a_, "UV.POLICY SET uv:{docs}* count-views yes").text,
              HasSubstr("differ on the policy for \"uv*\""));
  EXPECT_THAT(PoliciesOn(b_), ElementsAre("uv* 400"));
  EXPECT_EQ(Run(a_, "UV.POLICY SET uv:{docs}* keep-days 90"), Ok());
}

TEST_F(SharedPoliciesTest, ApplyWaitsForAChangeThatAGroupHasRefused) {
  StartBoth("--series 'uv* keep-days 400 identity user'");
  ASSERT_EQ(Run(b_, "PFADD uv:{docs}:20200101 ann"), Integer(1));
  a_.Stop();
  Start(a_, "--series 'uv:{docs}* identity cookie' --series 'uv* keep-days 7 identity user'");
  EXPECT_THAT(Run(a_, "UV.POLICY APPLY uv*").text, StartsWith("IDENTITY"));
  EXPECT_EQ(Run(b_, "PFCOUNT uv:{docs}:20200101"), Integer(1));
}

TEST_F(SharedPoliciesTest, GroupsThatHaveCountedWithDifferentIdentitiesCanBeReconciled) {
  StartBoth("--series 'uv* keep-days 30 identity user'");
  ASSERT_EQ(Run(b_, "UV.ADD uv:{docs} * ann"), Ok());
  a_.Stop();
  Start(a_, "--series 'uv* keep-days 30 identity cookie'");
  ASSERT_EQ(Run(a_, "UV.ADD uv:{shop} * ann"), Ok());
  EXPECT_THAT(AwaitDisagreements(b_, 1)[0], HasSubstr("has been counted with identity user"));

  EXPECT_EQ(Run(a_, "UV.POLICY SET uv:{shop}* identity cookie"), Ok());
  EXPECT_EQ(Run(a_, "UV.POLICY SET uv* identity user"), Ok());
  EXPECT_EQ(Run(a_, "UV.POLICY LIST"), Run(b_, "UV.POLICY LIST"));
  AwaitDisagreements(b_, 0);
}

TEST_F(SharedPoliciesTest, EditsThatDoNotSpreadAreReported) {
  StartBoth();
  a_.Stop();
  Start(a_, "--series '*x keep-days 1' --series '*y keep-days 2'");
  EXPECT_THAT(AwaitDisagreements(b_, 2)[0], HasSubstr("group b has none"));
  b_.Stop();
  Start(b_, "--series '*x keep-days 1' --series '*y keep-days 2'");
  AwaitDisagreements(a_, 0);
  b_.Stop();
  Start(b_, "--series '*y keep-days 2' --series '*x keep-days 1'");
  EXPECT_THAT(AwaitDisagreements(a_, 1)[0], HasSubstr("in different orders"));
  EXPECT_EQ(Run(b_, "UV.POLICY SET *y keep-days 2"), Ok());
  AwaitPolicies(a_, {"*y 2", "*x 1"});
}

TEST_F(SharedPoliciesTest, AGroupThatWasDownCatchesUp) {
  StartBoth("--series 'old* keep-days 5'");
  ASSERT_EQ(Run(b_, "UV.ADD uv:{docs} * ann"), Ok());
  b_.Kill();
  EXPECT_EQ(Run(a_, "UV.POLICY SET uv* keep-days 30"), Ok());
  EXPECT_EQ(Run(a_, "UV.POLICY DEL old*"), Integer(1));
  EXPECT_THAT(Run(a_, "UV.POLICY APPLY uv*").text,
              testing::AllOf(StartsWith("CLUSTERDOWN"), HasSubstr("group b")));
  Start(b_, "--series 'old* keep-days 5'");
  AwaitPolicies(b_, {"uv* 30"});
  EXPECT_EQ(Run(a_, "UV.POLICY APPLY uv*"), Integer(1));
}

TEST_F(SharedPoliciesTest, AChangeThatOneGroupMustRefuseIsMadeNowhere) {
  StartBoth();
  ASSERT_EQ(Run(a_, "UV.POLICY SET uv* identity cookie-v1 keep-days 30"), Ok());
  ASSERT_EQ(Run(b_, "UV.ADD uv:{docs} * ann"), Ok());
  for (const char* line : {"UV.POLICY SET uv* identity cookie-v2 keep-days 9", "UV.POLICY DEL uv*"})
    EXPECT_THAT(Run(a_, line).text, StartsWith("IDENTITY The series \"uv:{docs}\""));
  EXPECT_THAT(a_.Connect().Pipeline({{"MULTI"}, Split("UV.POLICY DEL uv*"), {"EXEC"}})[2].elements,
              ElementsAre(testing::Field(&Reply::text, HasSubstr("outside a transaction"))));
  b_.Kill();
  EXPECT_THAT(Run(a_, "UV.POLICY SET uv* identity cookie-v2 keep-days 9").text,
              StartsWith("CLUSTERDOWN Nothing has changed, because group b"));
  EXPECT_THAT(PoliciesOn(a_), ElementsAre("uv* 30"));
}

TEST_F(SharedPoliciesTest, AChangeThatAGroupCannotTakeIsReportedAndHoldsUpNoOther) {
  Start(b_, "--series 'uv* identity cookie keep-days 30'");
  ASSERT_EQ(Run(b_, "UV.ADD uv:{docs} * ann"), Ok());
  b_.Stop();
  Start(a_);
  ASSERT_EQ(Run(a_, "UV.POLICY SET uv* identity login keep-days 60"), Ok());
  ASSERT_EQ(Run(a_, "UV.POLICY SET ads* keep-days 7"), Ok());

  Start(b_);
  AwaitPolicies(b_, {"uv* 30", "ads* 7"});
  EXPECT_THAT(AwaitDisagreements(b_, 1)[0], HasSubstr("has been counted with identity cookie"));
  EXPECT_THAT(AwaitDisagreements(a_, 1)[0], HasSubstr("Group b has not taken the later change"));
  EXPECT_EQ(Run(a_, "UV.POLICY SET ads* keep-days 8"), Ok());
  EXPECT_EQ(Run(a_, "UV.POLICY SET uv* identity cookie"), Ok());
  EXPECT_THAT(PoliciesOn(b_), ElementsAre("uv* 60", "ads* 8"));
}

TEST_F(SharedPoliciesTest, GroupsThatHadDifferentPoliciesKeepThemAndSaySo) {
  Start(a_, "--series 'uv* keep-days 30'");
  Start(b_, "--series 'uv* keep-days 90' --series 'docs* keep-days 5'");
  EXPECT_EQ(Run(a_, "UV.POLICY SET ads* keep-days 7"), Ok());
  EXPECT_EQ(AwaitDisagreements(a_, 2)[0],
            "The policy for \"uv*\" differs: group a has time-zone UTC day-format %Y%m%d keep-days "
            "30, and group b has time-zone UTC day-format %Y%m%d keep-days 90. UV.POLICY SET or "
            "DEL for that glob settles it.");
  b_.AwaitOutput("The policy for \"docs*\" differs");
  EXPECT_THAT(PoliciesOn(a_), ElementsAre("uv* 30", "ads* 7"));
  EXPECT_THAT(PoliciesOn(b_), ElementsAre("uv* 90", "docs* 5", "ads* 7"));

  EXPECT_EQ(Run(b_, "UV.POLICY SET uv* count-views yes"), Ok());
  EXPECT_EQ(Run(a_, "UV.POLICY DEL docs*"), Integer(1));
  for (const FootfallProcess* node : {&a_, &b_}) {
    EXPECT_THAT(PoliciesOn(*node), ElementsAre("uv* 90", "ads* 7"));
    AwaitDisagreements(*node, 0);
  }
}

TEST_F(SharedPoliciesTest, ARollingRestartTakesAnEditOnce) {
  StartBoth("--series 'uv* keep-days 30'");
  a_.Stop();
  Start(a_, "--series 'uv* keep-days 40'");
  AwaitPolicies(b_, {"uv* 40"});
  EXPECT_EQ(Run(a_, "UV.POLICY SET uv* keep-days 90"), Ok());
  EXPECT_EQ(Run(b_, "FLUSHALL"), Ok());
  a_.Stop();
  b_.Stop();
  Start(b_, "--series 'uv* keep-days 40'");
  EXPECT_THAT(PoliciesOn(b_), ElementsAre("uv* 90"));
}

TEST_F(SharedPoliciesTest, APausedGroupTakesAChangeOnlyAfterwards) {
  StartBoth();
  ASSERT_EQ(Run(b_, "CLIENT PAUSE 600000 WRITE"), Ok());
  ASSERT_THAT(a_.Connect().Pipeline({{"MULTI"}, Split("UV.POLICY SET uv* keep-days 30"), {"EXEC"}}),
              testing::Contains(Array({Ok()})));
  EXPECT_THAT(AwaitDisagreements(b_, 1)[0], HasSubstr("Writes are paused"));
  EXPECT_THAT(PoliciesOn(b_), IsEmpty());
  ASSERT_EQ(Run(b_, "CLIENT UNPAUSE"), Ok());
  AwaitPolicies(b_, {"uv* 30"});
}

TEST_F(SharedPoliciesTest, WithoutTheRightToAskEachGroupGoesOnAlone) {
  StartBoth(
      "--user 'replica on >secret +psync +replconf +ping' --masteruser replica "
      "--masterauth secret");
  EXPECT_EQ(Run(a_, "UV.POLICY SET uv* identity cookie keep-days 30"), Ok());
  EXPECT_EQ(Run(a_, "UV.POLICY APPLY uv*"), Integer(0));
  EXPECT_EQ(Run(a_, "PUBLISH news hello"), Integer(0));
  a_.AwaitOutput("Policies are not shared with node " + AddressOf(b_));
  a_.AwaitOutput("Published messages are not shared with node " + AddressOf(b_));
  EXPECT_THAT(PoliciesOn(a_), ElementsAre("uv* 30"));
  EXPECT_THAT(PoliciesOn(b_), IsEmpty());

  ASSERT_EQ(Run(b_, "ACL SETUSER replica +peer"), Ok());
  EXPECT_EQ(Run(a_, "UV.POLICY SET uv* keep-days 40"), Ok());
  EXPECT_THAT(PoliciesOn(b_), ElementsAre("uv* 40"));
}

TEST_F(SharedPoliciesTest, AServerThatJoinsTakesTheClustersPoliciesAndImposesNone) {
  StartAlone(a_);
  ASSERT_EQ(Run(a_, "UV.POLICY SET uv* keep-days 90"), Ok());
  StartAlone(b_, {"--series", "uv* keep-days 1", "--series", "own* keep-days 1"});
  RunClusterTool(a_, "create a " + AddressOf(a_));
  RunClusterTool(a_, "move b " + AddressOf(b_));
  EXPECT_THAT(PoliciesOn(b_), ElementsAre("uv* 90"));
  b_.Restart();
  EXPECT_EQ(Run(b_, "UV.POLICY SET ads* keep-days 7"), Ok());
  for (const FootfallProcess* node : {&a_, &b_}) {
    EXPECT_THAT(PoliciesOn(*node), ElementsAre("uv* 90", "ads* 7"));
    AwaitDisagreements(*node, 0);
  }
}

TEST_F(SharedPoliciesTest, AChangeInTheMiddleOfAHandoverReachesTheKeysThatMove) {
  StartAlone(a_, {"--series", "uv* keep-days 1"});
  StartAlone(b_);
  RunClusterTool(a_, "create a " + AddressOf(a_));
  RunClusterTool(a_, "move b " + AddressOf(b_));
  ASSERT_EQ(Run(a_, "UV.ADD uv:{shop} * ann"), Ok());
  const std::string key = Run(a_, "KEYS uv:*").strings().at(0);
  ASSERT_EQ(Run(a_, "DEBUG HOLD-MOVE sealed"), Ok());
  ChildProcess tool(ClusterTool(a_, "move b --slots 3808"));
  WaitUntil("the move is sealed",
            [&] { return !tool.Running() || StatusField(a_, "move", "step") == "sealed"; });

  Client client = b_.Connect();
  client.Send(Encode(Split("UV.POLICY SET uv* keep-days 90")));
  const Words as_from_a_node = {"PEER", "TAKEPOLICY", "uv*",
                                "policy uv* keep-days 60\nchanged uv* 1 x\n"};
  EXPECT_THAT(b_.Connect().Call(as_from_a_node).text, StartsWith("TRYAGAIN"));
  ASSERT_EQ(Run(a_, "DEBUG HOLD-MOVE ended"), Ok());
  EXPECT_EQ(client.Read(), Ok());
  EXPECT_EQ(tool.Wait(), 0) << tool.Output();
  AwaitPolicies(b_, {"uv* 90"});
  EXPECT_GT(b_.Connect().Call({"TTL", key}).integer(), 80 * 24 * 3600);
}

TEST_F(SharedPoliciesTest, BadPoliciesFromANodeAreRefused) {
  Start(a_);
  EXPECT_THAT(Run(a_, "PEER TAKEPOLICY uv* nonsense").text, HasSubstr("is not a policy"));
  EXPECT_THAT(Run(a_, "PEER TAKEPOLICY uv* 'changed uv* 9000000000000000000 x'").text,
              HasSubstr("over a century ahead"));
  EXPECT_EQ(Run(a_, "UV.POLICY SET uv* keep-days 400"), Ok());
  b_.Start();
  EXPECT_THAT(Run(b_, "PEER TAKEPOLICY uv* ''").text, HasSubstr("cluster support disabled"));
}

TEST_F(SharedPoliciesTest, PeerCommandsAreInTheCategoriesOfWhatTheyDo) {
  Start(a_);
  EXPECT_THAT(Run(a_, "ACL CAT write").strings(),
              testing::IsSupersetOf({"peer|takepolicy", "peer|applypolicy"}));
  EXPECT_THAT(Run(a_, "ACL CAT pubsub").strings(), testing::Contains("peer|publish"));
}

TEST_F(SharedPoliciesTest, OutsideAClusterAChangeIsAWriteLikeAnyOther) {
  a_.Start();
  b_.Start();
  ASSERT_EQ(Run(a_, fmt::format("REPLICAOF 127.0.0.1 {}", b_.port())), Ok());
  EXPECT_THAT(Run(a_, "UV.POLICY DEL uv*").text, StartsWith("READONLY"));
  EXPECT_THAT(a_.Connect().Pipeline({{"MULTI"}, Split("UV.POLICY DEL uv*")})[1].text,
              StartsWith("READONLY"));
  EXPECT_THAT(Run(a_, "COMMAND INFO uv.policy|set").elements.at(0).elements.at(2).strings(),
              testing::Contains("write"));
}

}  // namespace
}  // namespace footfall::test
