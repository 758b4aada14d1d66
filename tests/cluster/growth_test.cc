// `footfall cluster` on real servers. Failures in the middle of a move are in move_fault_test.cc.
#include <csignal>
#include <ctime>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "cluster/cluster.h"
#include "cluster/growing.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

const Words kPolicies = {
    "--series", "fine:* precision high keep-days 3 all-time yes",
    "--series", "uv:* keep-days 3 keep-months 12 count-views yes keep-hours 48",
    "--series", "short:* keep-days 1"};

std::string DaysAgo(int days) { return std::to_string(std::time(nullptr) - days * 86'400L); }

// Series with roll-ups, lost days, rows, hours and fine sketches, and some plain keys.
std::vector<Words> VisitsToSites(int sites, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<Words> commands;
  for (int visit = 0; visit < 60 * sites; ++visit) {
    const char* kinds[] = {"uv", "fine", "short"};
    const std::string tag = fmt::format("{{site{}}}", random() % sites);
    commands.push_back({"UV.VISIT", fmt::format("{}:{}", kinds[random() % 3], tag),
                        DaysAgo(static_cast<int>(random() % 8)), std::to_string(random() % 50),
                        "page", fmt::format("/{}", random() % 4)});
    if (visit % 10 == 0) commands.push_back({"INCR", "hits:" + tag});
    if (visit % 30 == 0) commands.push_back({"SET", "note:" + tag, "hello", "EXAT", "4000000000"});
  }
  return commands;
}

std::vector<Words> QuestionsOnSites(int sites) {
  std::vector<Words> questions;
  for (int site = 0; site < sites; ++site) {
    for (const char* line :
         {"UV.REPORT uv:{} 8d", "UV.TREND uv:{} 8d DAY", "UV.TREND uv:{} today HOUR",
          "UV.BREAKDOWN uv:{} all page", "UV.REPORT fine:{} all", "UV.NEW fine:{} today",
          "UV.REPORT short:{} 8d", "GET hits:{}", "EXPIRETIME note:{}"}) {
      questions.push_back(Split(fmt::format(fmt::runtime(line), fmt::format("{{site{}}}", site))));
    }
  }
  return questions;
}

class GrowthTest : public testing::Test {
 protected:
  // The first has every slot, and the second is group b with none.
  void StartPair(const Words& second_flags = {}) {
    StartAlone(first_);
    StartAlone(second_, second_flags);
    Tool("create a " + AddressOf(first_));
    Tool("nodes b " + AddressOf(second_));
  }

  // The same, with one key, and with the third as a replica of the first.
  void StartPairWithReplicaOfSource() {
    for (FootfallProcess* server : {&first_, &second_, &third_}) StartAlone(*server);
    Tool("create a " + AddressOf(first_) + ' ' + AddressOf(third_));
    Tool("nodes b " + AddressOf(second_));
    ASSERT_EQ(first_.Connect().Run("SET shop 1"), Ok());
  }

  // Returns once the move of every slot to group b has reached that step.
  void MoveUntil(std::string_view step) {
    ASSERT_EQ(first_.Connect().Call({"DEBUG", "HOLD-MOVE", std::string(step)}), Ok());
    tool_.emplace(ClusterTool(first_, "move b --slots 0-16383"));
    WaitUntil("the move gets there", [&] { return StatusField(first_, "move", "step") == step; });
  }

  void ExpectMoveToFail(const std::string& why) {
    ASSERT_EQ(first_.Connect().Run("DEBUG HOLD-MOVE ended"), Ok());
    EXPECT_EQ(tool_->Wait(), 1);
    EXPECT_THAT(tool_->Output(), HasSubstr(why));
    AwaitRest(second_);
    EXPECT_EQ(StatusField(second_, "foreign-keys"), "0");
    EXPECT_EQ(first_.Connect().Run("SET shop 2"), Ok());
  }

  std::string Tool(std::string_view arguments, int status = 0) {
    return RunClusterTool(first_, arguments, status);
  }

  FootfallProcess first_;
  FootfallProcess second_;
  FootfallProcess third_;
  std::optional<ChildProcess> tool_;
};

TEST_F(GrowthTest, ThreeNodesAnswerAsTheOneDid) {
  constexpr int kSites = 12;
  FootfallProcess alone;
  for (FootfallProcess* server : {&first_, &second_, &third_, &alone})
    StartAlone(*server, kPolicies);
  const auto visit = [&](unsigned seed) {
    for (const Words& command : VisitsToSites(kSites, seed))
      ASSERT_EQ(RunFollowing(first_, command), alone.Connect().Call(command));
  };
  const auto expect_same_answers = [&] {
    for (const Words& question : QuestionsOnSites(kSites)) {
      // Both are asked again if the hour has just changed.
      if (RunFollowing(first_, question) == alone.Connect().Call(question)) continue;
      EXPECT_EQ(RunFollowing(first_, question), alone.Connect().Call(question))
          << question[0] << ' ' << question[1];
    }
  };
  visit(1);
  const Reply script = first_.Connect().Run("SCRIPT LOAD 'return 7'");

  Tool("create a " + AddressOf(first_));
  ExpectClusterCheckToPass(first_, 1);
  EXPECT_THAT(Tool("move b " + AddressOf(second_)), HasSubstr("Group b has 8192 slots"));
  visit(2);
  EXPECT_THAT(Tool("move c " + AddressOf(third_)), HasSubstr("Group c has 5461 slots"));
  ExpectClusterCheckToPass(third_, 3);
  expect_same_answers();
  EXPECT_EQ(third_.Connect().Call({"EVALSHA", script.text, "0"}), Integer(7));

  std::int64_t keys = 0;
  for (FootfallProcess* node : {&first_, &second_, &third_}) {
    node->Restart();
    EXPECT_EQ(StatusField(*node, "foreign-keys"), "0");
    EXPECT_GT(node->Connect().Run("DBSIZE").integer(), 0);
    keys += node->Connect().Run("DBSIZE").integer();
  }
  EXPECT_EQ(Integer(keys), alone.Connect().Run("DBSIZE"));
  expect_same_answers();

  // And back to one.
  Tool("move a --slots 0-16383");
  Tool("remove b");
  Tool("remove c");
  expect_same_answers();
  EXPECT_THAT(Tool(""), testing::Not(HasSubstr("Group b")));
}

TEST_F(GrowthTest, SeriesWithoutAHashTagAreNamedFirst) {
  StartAlone(first_);
  Client client = first_.Connect();
  client.Run("UV.ADD uv:page:42 2020-01-01 ann");
  client.Run("UV.ADD 'odd name' 2020-01-01 ann");
  client.Run("UV.ADD uv:{home} 2020-01-01 ann");
  const std::string output = Tool("create a " + AddressOf(first_), 1);
  const Words renames = {R"(UV.RENAME "odd name" "{odd name}")",
                         R"(UV.RENAME "uv:page:42" "uv:page:{42}")"};
  EXPECT_THAT(output,
              StartsWith(renames[0] + '\n' + renames[1] + "\nfootfall: nothing was changed"));
  EXPECT_EQ(client.Info("cluster_enabled"), "0");

  EXPECT_EQ(client.Run(renames[1]), Ok());
  Tool("create a --allow-untagged " + AddressOf(first_));
  EXPECT_EQ(client.Run("UV.COUNT uv:page:{42} 2020-01"), Integer(1));
  EXPECT_EQ(client.Run("PFCOUNT 'odd name:20200101'"), Integer(1));
  EXPECT_EQ(client.Run("CLUSTER COUNTKEYSINSLOT " + client.Run("CLUSTER KEYSLOT home").text),
            Integer(1));
  EXPECT_EQ(client.Run("CONFIG GET databases"), Array({Bulk("databases"), Bulk("1")}));
}

TEST_F(GrowthTest, ServersThatWouldLoseDataAreTurnedAway) {
  StartAlone(first_);
  StartAlone(second_);
  third_.Start();
  Client in_other_database = first_.Connect();
  in_other_database.Pipeline({{"SELECT", "1"}, {"SET", "shop", "1"}});
  EXPECT_THAT(Tool("create a " + AddressOf(first_), 1), HasSubstr("has keys in database 1"));
  in_other_database.Run("FLUSHDB");
  Tool("create a " + AddressOf(first_));
  EXPECT_EQ(in_other_database.Run("SET shop 1"), Err("ERR A cluster has only database 0"));

  second_.Connect().Run("SET shop 1");
  EXPECT_THAT(Tool("move b " + AddressOf(second_), 1), HasSubstr("only an empty server"));
  EXPECT_THAT(Tool("move b " + AddressOf(third_), 1), HasSubstr("needs the AOF"));
  EXPECT_THAT(Tool("move b --slots 9-1", 1), HasSubstr("the slots cannot be"));
  EXPECT_THAT(Tool("move b", 1), HasSubstr("there is no group b"));
}

TEST_F(GrowthTest, ReplicasFollowAMoveOnBothSides) {
  FootfallProcess fourth;
  for (FootfallProcess* server : {&first_, &second_, &third_, &fourth})
    StartAlone(*server, kPolicies);
  first_.Connect().Pipeline(VisitsToSites(4, 1));
  Tool("create a " + AddressOf(first_) + ' ' + AddressOf(third_));
  Tool("nodes b " + AddressOf(second_) + ' ' + AddressOf(fourth));
  const Words question = Split("UV.BREAKDOWN uv:{site1} 2d page");
  const Reply answer = first_.Connect().Call(question);

  Tool("move b --slots 0-16383");
  WaitUntil("the source's replica has dropped the keys", [&] {
    return StatusField(third_, "keys") == "0" && StatusField(third_, "foreign-keys") == "0";
  });
  second_.Kill();
  ASSERT_EQ(fourth.Connect().Run("REPLICAOF NO ONE"), Ok());
  WaitUntil("the other group finds the new primary",
            [&] { return third_.Connect().Call(question).text.ends_with(AddressOf(fourth)); });
  EXPECT_EQ(fourth.Connect().Call(question), answer);
  EXPECT_THAT(Tool("", 1), HasSubstr("cannot be asked"));
}

TEST_F(GrowthTest, ANodeIsNotTakenUnderASecondNameOrWithAnotherPrimary) {
  for (FootfallProcess* server : {&first_, &second_}) StartAlone(*server);
  StartAlone(third_, {"--replicaof", "127.0.0.1 " + std::to_string(first_.port())});
  WaitUntil("the replica is online",
            [&] { return !first_.Connect().Run("ROLE").elements.at(2).elements.empty(); });
  EXPECT_THAT(Tool("create a " + AddressOf(first_), 1), HasSubstr("list it too"));
  third_.Stop();
  WaitUntil("it has gone", [&] { return first_.Connect().Info("connected_slaves") == "0"; });
  Tool("create a " + AddressOf(first_));

  StartAlone(third_, {"--replicaof", "127.0.0.1 " + std::to_string(first_.port())});
  EXPECT_THAT(Tool("nodes b " + AddressOf(second_) + ' ' + AddressOf(third_), 1),
              HasSubstr("follows a server that is not in group b"));
  EXPECT_THAT(Tool("move b localhost:" + std::to_string(first_.port()), 1),
              HasSubstr("is in the cluster already"));
  Tool("nodes b " + AddressOf(second_));
  EXPECT_THAT(Tool("claim b --slots 5", 1), HasSubstr("serves slots 5, so move them"));
}

TEST_F(GrowthTest, SlotsAreNotGivenWhileAReplicaOfTheTargetIsAway) {
  StartPair();
  StartAlone(third_);
  Tool("nodes b " + AddressOf(second_) + ' ' + AddressOf(third_));
  MoveUntil("catching-up");
  third_.Kill();
  ASSERT_EQ(first_.Connect().Run("DEBUG HOLD-MOVE ended"), Ok());
  first_.AwaitOutput("only 0 of the 1 replicas of group b are in step");
  ASSERT_EQ(first_.Connect().Run("SET shop 1"), Ok());

  StartAlone(third_);
  tool_->Wait();
  Tool("move b --slots 0-16383");
  WaitUntil("the replica serves the slots", [&] { return StatusField(third_, "keys") == "1"; });
}

// Once promoted, it would take writes for slots that the target serves.
TEST_F(GrowthTest, SlotsAreTakenBackUntilTheSourcesReplicaConfirmsTheGift) {
  StartPairWithReplicaOfSource();
  const std::string map = StatusField(first_, "map");
  MoveUntil("given");
  third_.Kill();
  ASSERT_EQ(first_.Connect().Run("DEBUG HOLD-MOVE ended"), Ok());
  first_.AwaitOutput("The handover will be tried again");
  EXPECT_EQ(StatusField(first_, "map"), map);
  EXPECT_EQ(RunFollowing(first_, Split("INCR shop")), Integer(2));
  EXPECT_THAT(second_.Connect().Run("GET shop").text, StartsWith("MOVED"));

  StartAlone(third_);
  tool_->Wait();
  Tool("move b --slots 0-16383");
  EXPECT_EQ(second_.Connect().Run("GET shop"), Bulk("2"));
}

TEST_F(GrowthTest, AReplacedSourceCannotTakeBackAGiftThatHasSpread) {
  StartPairWithReplicaOfSource();
  MoveUntil("given");
  WaitUntil("the replica has the gift",
            [&] { return StatusField(third_, "transfer", "stage") == "given"; });
  ASSERT_EQ(third_.Connect().Run("REPLICAOF NO ONE"), Ok());
  WaitUntil("the target serves", [&] { return second_.Connect().Run("GET shop") == Bulk("1"); });
  ASSERT_EQ(second_.Connect().Run("INCR shop"), Integer(2));

  ASSERT_EQ(first_.Connect().Run("DEBUG HOLD-MOVE ended"), Ok());
  WaitUntil("the move has ended", [&] { return StatusField(first_, "move", "step") == "ended"; });
  WaitUntil("the maps agree",
            [&] { return StatusField(first_, "map") == StatusField(second_, "map"); });
  EXPECT_EQ(second_.Connect().Run("GET shop"), Bulk("2"));
  EXPECT_THAT(first_.Connect().Run("GET shop").text, StartsWith("MOVED"));
}

TEST_F(GrowthTest, AReplicaDoesNotTakeKeysThatHaveMovedForLost) {
  StartPairWithReplicaOfSource();
  MoveUntil("told");
  third_.Stop();
  ASSERT_EQ(first_.Connect().Run("DEBUG HOLD-MOVE ended"), Ok());
  EXPECT_EQ(tool_->Wait(), 0);
  AwaitRest(first_);
  first_.Stop();
  StartAlone(first_);

  StartAlone(third_);
  WaitUntil("it follows", [&] { return third_.Connect().Info("master_link_status") == "up"; });
  EXPECT_EQ(StatusField(third_, "foreign-keys"), "0");
}

TEST_F(GrowthTest, TheSourceKeepsItsKeysIfTheTargetOnlyClaimsTheSlots) {
  StartPair();
  first_.Connect().Run("SET shop 1");
  MoveUntil("told");
  tool_.reset();
  ASSERT_EQ(second_.Connect().Run("FLUSHALL"), Ok());
  ASSERT_EQ(second_.Connect().Run("CLUSTER CLAIM 0-16383"), Ok());
  ASSERT_EQ(first_.Connect().Run("DEBUG HOLD-MOVE ended"), Ok());
  AwaitRest(first_);
  EXPECT_EQ(StatusField(first_, "foreign-keys"), "1");
}

TEST_F(GrowthTest, AnEditedPolicyReachesTheKeysOfANodeThatHasJoined) {
  StartAlone(first_, {"--series", "uv:* keep-days 2"});
  Client client = first_.Connect();
  client.Run("UV.ADD uv:{shop} * ann");
  const std::string key = client.Run("RANDOMKEY").text;
  const std::int64_t deadline = client.Call({"EXPIRETIME", key}).integer();
  Tool("create a " + AddressOf(first_));
  // The map is then among the keys of the AOF's base, and no command of it.
  const std::string rewrites = client.Info("aof_rewrites");
  client.Run("BGREWRITEAOF");
  WaitUntil("the AOF is rewritten", [&] {
    return client.Info("aof_rewrites") != rewrites && client.Info("aof_rewrite_in_progress") == "0";
  });
  first_.Stop();

  StartAlone(first_, {"--series", "uv:* keep-days 3"});
  EXPECT_EQ(first_.Connect().Call({"EXPIRETIME", key}), Integer(deadline + 86'400));
}

TEST_F(GrowthTest, ANodeThatWasDownCatchesUpBeforeItServes) {
  StartPair();
  StartAlone(third_);
  Tool("nodes c " + AddressOf(third_));
  third_.Stop();
  Tool("move b --slots 3808");
  StartAlone(third_);
  EXPECT_EQ(third_.Connect().Run("GET shop"), Err("MOVED 3808 " + AddressOf(second_)));
}

TEST_F(GrowthTest, AClusterFromTheSettingsCanMoveSlots) {
  Cluster cluster(Cluster::Watch::kUnwatched);
  auto& [a, b, c] = cluster.groups();
  for (Cluster::Group* group : {&a, &b})
    ASSERT_EQ(group->first.Connect().Run("CONFIG SET appendonly yes"), Ok());
  a.first.Connect().Run("SET shop 1");
  RunClusterTool(c.second, "move b --slots 3808");
  EXPECT_EQ(b.first.Connect().Run("GET shop"), Bulk("1"));
  ExpectClusterCheckToPass(c.second, 3);

  // It has stored nothing, so it starts from the settings' map, and hears of the later one.
  c.first.Restart();
  EXPECT_EQ(c.first.Connect().Run("GET shop"), Err("MOVED 3808 " + AddressOf(b.first)));
}

TEST_F(GrowthTest, CtrlCCancelsAMoveThatCanBeRunAgain) {
  StartPair();
  first_.Connect().Run("SET shop 1");
  MoveUntil("catching-up");
  EXPECT_EQ(second_.Connect().Run("KEYS *"), Array({}));
  EXPECT_EQ(StatusField(second_, "foreign-keys"), "1");
  tool_->Signal(SIGINT);
  tool_->Wait();
  ExpectMoveToFail("it was cancelled");
  Tool("move b --slots 0-16383");
  EXPECT_EQ(second_.Connect().Run("GET shop"), Bulk("2"));
}

TEST_F(GrowthTest, AFlushOnEitherSideEndsAMove) {
  StartPair();
  for (const FootfallProcess* flushed : {&second_, &first_}) {
    first_.Connect().Run("SET shop 1");
    MoveUntil("catching-up");
    ASSERT_EQ(flushed->Connect().Run("FLUSHALL"), Ok());
    ExpectMoveToFail("flush");
  }
  first_.Restart();
  EXPECT_THAT(Tool(""), HasSubstr("Group b: 0 slots"));
}

TEST_F(GrowthTest, TheTargetEvictsNothingForAMove) {
  StartPair({"--maxmemory", "1mb", "--maxmemory-policy", "allkeys-lru"});
  Tool("move b --slots 13556");
  second_.Connect().Run("SET docs 1");
  for (int key = 0; key < 40; ++key)
    first_.Connect().Call({"SET", fmt::format("{{shop}}:{}", key), std::string(50'000, 'x')});
  tool_.emplace(ClusterTool(first_, "move b --slots 3808"));
  ExpectMoveToFail("it would be over maxmemory");
  EXPECT_EQ(second_.Connect().Run("GET docs"), Bulk("1"));
}

TEST_F(GrowthTest, DataFromBeforeAMoveIsNotServedAsEmpty) {
  StartPair();
  first_.Connect().Run("SET shop 1");
  TempDirectory backup;
  second_.Stop();
  std::filesystem::copy(second_.directory(), backup.path(),
                        std::filesystem::copy_options::recursive);
  StartAlone(second_);
  Tool("move b --slots 3808");
  second_.Stop();
  std::filesystem::remove_all(second_.directory() / "appendonlydir");
  std::filesystem::copy(backup.path() / "appendonlydir", second_.directory() / "appendonlydir");

  StartAlone(second_);
  EXPECT_EQ(second_.Connect().Run("GET shop"),
            Err("CLUSTERDOWN This node lacks the keys of slot 3808"));
  EXPECT_THAT(Tool("", 1), HasSubstr("its data does not have them"));
  Tool("claim b --slots 3808");
  EXPECT_EQ(second_.Connect().Run("GET shop"), Null());
}

TEST_F(GrowthTest, NodesThatDisagreeServeNeitherUntilOneClaims) {
  const auto start = [&](FootfallProcess& node, int last_of_a) {
    StartAlone(node, {"--cluster-enabled", "yes", "--cluster-group",
                      fmt::format("a 0-{} {}", last_of_a, AddressOf(first_)), "--cluster-group",
                      fmt::format("b {}-16383 {}", last_of_a + 1, AddressOf(second_))});
  };
  start(second_, 4000);
  second_.Connect().Run("SET news stale");
  start(first_, 8191);
  const Reply down = Err("CLUSTERDOWN The nodes disagree on the owner of slot 5161");
  EXPECT_EQ(first_.Connect().Run("SET news 1"), down);
  WaitUntil("the other finds out", [&] { return second_.Connect().Run("GET news") == down; });
  EXPECT_EQ(first_.Connect().Run("SET shop 1"), Ok());
  EXPECT_THAT(Tool("", 1), HasSubstr("disagrees on the owner of slots 4001-8191"));
  EXPECT_THAT(Tool("purge b", 1), HasSubstr("disagrees"));

  Tool("claim a --slots 4001-8191");
  WaitUntil("both agree", [&] {
    return InfoField(second_.Connect().Run("CLUSTER INFO"), "cluster_slots_disputed") == "0";
  });
  EXPECT_EQ(RunFollowing(second_, {"GET", "news"}), Null());
  EXPECT_THAT(Tool("move b --slots 5161", 1), HasSubstr("already has keys in slot 5161"));
  EXPECT_THAT(Tool("purge b"), HasSubstr("has dropped 1 keys"));
  Tool("move b --slots 5161");
  EXPECT_EQ(second_.Connect().Run("GET news"), Null());
}

TEST_F(GrowthTest, NodesLogInToEachOtherAsReplicasDo) {
  for (FootfallProcess* server : {&first_, &second_})
    StartAlone(*server, {"--requirepass", "sesame", "--user", "node on >key +ping"});
  Tool("-a sesame create a " + AddressOf(first_));
  EXPECT_THAT(Tool("-a sesame move b " + AddressOf(second_), 1), HasSubstr("NOAUTH"));
  for (const FootfallProcess* server : {&first_, &second_}) {
    server->Connect().Pipeline({{"AUTH", "sesame"},
                                Split("ACL SETUSER node +peer"),
                                Split("CONFIG SET masteruser node masterauth key")});
  }
  EXPECT_THAT(Tool("-a sesame move b " + AddressOf(second_)), HasSubstr("Group b has 8192 slots"));
}

}  // namespace
}  // namespace footfall::test
