// What users do with replication: move in, chain, back up, restart, and secure it.
#include "durability/contents.h"
#include "durability/every_write.h"
#include "replication/links.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;

class RolesTest : public testing::Test {
 protected:
  FootfallProcess primary_;
  FootfallProcess replica_;
  RedisProcess redis_;
};

TEST_F(RolesTest, RedisHandsOverWithItsOwnFailoverCommand) {
  StartForSyncs(redis_);
  StartForSyncs(replica_);
  FollowAndAwait(replica_, redis_);
  Client client = redis_.Connect();
  client.Run("PFADD uv ann");
  client.Run("WAIT 1 0");
  ASSERT_EQ(client.Run(fmt::format("FAILOVER TO 127.0.0.1 {}", replica_.port())), Ok());

  AwaitInfo(replica_, "role", "master");
  EXPECT_EQ(replica_.Connect().Run("UV.ADD uv * bob"), Ok());
  ExpectConverged(redis_, replica_);
  EXPECT_EQ(InfoOf(replica_, "sync_full"), "0");
}

TEST_F(RolesTest, AReplicaFeedsOthersInTheDatabaseThatItsPrimaryHasSelected) {
  for (ServerProcess* server :
       std::initializer_list<ServerProcess*>{&redis_, &primary_, &replica_}) {
    StartForSyncs(*server);
  }
  FollowAndAwait(primary_, redis_);
  Client client = redis_.Connect();
  client.Pipeline({{"SELECT", "3"}, {"INCR", "pv"}, {"WAIT", "1", "0"}});
  FollowAndAwait(replica_, primary_);
  client.Run("INCR pv");
  ExpectConverged(replica_, redis_);

  primary_.Connect().Run("REPLICAOF NO ONE");
  primary_.Connect().Run("INCR pv");
  ExpectConverged(replica_, primary_);
  EXPECT_EQ(InfoOf(primary_, "sync_full"), "1");
}

TEST_F(RolesTest, AFormerPrimaryLosesTheWritesThatOnlyItHad) {
  StartForSyncs(primary_);
  StartForSyncs(replica_);
  FollowAndAwait(replica_, primary_);
  replica_.Connect().Run("REPLICAOF NO ONE");
  replica_.Connect().Run("SET kept 1");

  const std::string port = std::to_string(replica_.port());
  const std::vector<Reply> replies = primary_.Connect().Pipeline({{"MULTI"},
                                                                  {"SET", "lost", "1"},
                                                                  {"SLAVEOF", "127.0.0.1", port},
                                                                  {"SET", "late", "1"},
                                                                  {"EXEC"}});
  EXPECT_THAT(replies.back().elements.back().text, HasSubstr("READONLY"));
  ExpectConverged(primary_, replica_);
}

TEST_F(RolesTest, ScriptsReachReplicasBothWays) {
  StartForSyncs(primary_);
  Client client = primary_.Connect();
  const std::string early = client.Run("SCRIPT LOAD 'return 1'").text;
  for (ServerProcess* follower : std::initializer_list<ServerProcess*>{&replica_, &redis_}) {
    StartForSyncs(*follower);
    FollowAndAwait(*follower, primary_);
    const std::string late =
        client.Call({"SCRIPT", "LOAD", fmt::format("return {}", follower->port())}).text;
    AwaitInStep(*follower, primary_);
    EXPECT_EQ(follower->Connect().Call({"EVALSHA", early, "0"}), Integer(1));
    EXPECT_EQ(follower->Connect().Call({"EVALSHA", late, "0"}), Integer(follower->port()));
  }
}

TEST_F(RolesTest, OnlyThePrimaryRollsDaysUp) {
  constexpr std::string_view kPolicy = "--series 'uv keep-days 7 all-time yes count-views yes'";
  StartForSyncs(primary_, fmt::format("{} --enable-debug-command yes", kPolicy));
  StartForSyncs(replica_, kPolicy);
  Client client = primary_.Connect();
  client.Run("DEBUG SET-ACTIVE-EXPIRE 0");
  client.Run("UV.ADD uv * ann bob ann");
  const std::string day = client.Run("KEYS uv:*").strings().at(0);
  client.Call({"PEXPIRE", day, "1"});
  FollowAndAwait(replica_, primary_);

  Client reader = replica_.Connect();
  WaitUntil("the day is hidden", [&] { return reader.Call({"EXISTS", day}) == Integer(0); });
  const Reply report = reader.Run("UV.REPORT uv all");
  EXPECT_EQ(report.elements.at(1), Integer(2));
  EXPECT_EQ(reader.Run("EXISTS uv:all"), Integer(0));

  client.Call({"EXISTS", day});
  ExpectConverged(replica_, primary_);
  EXPECT_EQ(reader.Run("GET pv:all"), Bulk("3"));
  EXPECT_EQ(reader.Run("UV.COUNT uv all"), Integer(2));
}

TEST_F(RolesTest, AReplicasLogHoldsTheSyncedDataAndNoneOfTheOld) {
  StartForSyncs(redis_);
  redis_.Connect().Run("PFADD uv visitor-ann");
  StartForSyncs(replica_, "--appendonly yes");
  replica_.Connect().Run("SET old 1");
  FollowAndAwait(replica_, redis_);
  redis_.Connect().Run("PFADD uv visitor-bob");
  AwaitInStep(replica_, redis_);
  EXPECT_EQ(InfoOf(replica_, "aof_last_write_status"), "ok");
  replica_.Connect().Run("REPLICAOF NO ONE");
  replica_.Connect().Run("PFADD uv visitor-cy");

  replica_.Kill();
  replica_.Start({"--appendonly", "yes"});
  EXPECT_EQ(replica_.Connect().Run("KEYS *").strings(), Words{"uv"});
  EXPECT_EQ(replica_.Connect().Run("PFCOUNT uv"), Integer(3));
}

TEST_F(RolesTest, RedisCliTakesABackupWithoutStartingAHistory) {
  primary_.Start();
  EveryWrite().Run(primary_);
  ChildProcess cli(
      {"redis-cli", "-p", std::to_string(primary_.port()), "--rdb", replica_.snapshot_path()});
  ASSERT_EQ(cli.Wait(), 0) << cli.Output();
  EXPECT_EQ(InfoOf(primary_, "repl_backlog_active"), "0");
  replica_.Start();
  EXPECT_EQ(CompareContents(ReadContents(primary_.Connect()), ReadContents(replica_.Connect())),
            absl::OkStatus());
}

TEST_F(RolesTest, ARewrittenRoleSurvivesARestart) {
  StartForSyncs(primary_);
  const std::filesystem::path file = replica_.directory() / "footfall.toml";
  WriteFile(file, "# Ours.\n");
  replica_.Start({"--config", file});
  Follow(replica_, primary_.port());
  EXPECT_EQ(replica_.Connect().Run("CONFIG REWRITE"), Ok());
  replica_.Restart();
  AwaitInStep(replica_, primary_);

  replica_.Connect().Pipeline({{"REPLICAOF", "NO", "ONE"}, {"CONFIG", "REWRITE"}});
  replica_.Restart();
  EXPECT_EQ(InfoOf(replica_, "role"), "master");
  EXPECT_THAT(ReadFile(file), HasSubstr("# Ours.\n"));
}

TEST_F(RolesTest, AReplicaLogsInWithTheLeastRights) {
  StartForSyncs(primary_, "--requirepass admin --user 'copy on >secret +ping +replconf +psync'");
  StartForSyncs(replica_, "--masteruser copy --masterauth wrong");
  Follow(replica_, primary_.port());
  replica_.AwaitOutput("cannot log in: WRONGPASS");
  replica_.Connect().Run("CONFIG SET masterauth secret");
  AwaitInfo(replica_, "master_link_status", "up");
}

TEST_F(RolesTest, LinksUseTlsInBothDirectionsAndCheckCertificates) {
  const auto certificate = [&](const std::string& name) {
    const std::string path = primary_.directory() / name;
    ChildProcess openssl({"openssl", "req", "-x509", "-noenc", "-newkey", "ed25519", "-subj",
                          "/CN=" + name, "-keyout", path + ".key", "-out", path});
    EXPECT_EQ(openssl.Wait(), 0) << openssl.Output();
    return fmt::format(
        "--tls-cert-file {0} --tls-key-file {0}.key --tls-ca-cert-file {0} "
        "--tls-replication yes",
        path);
  };
  const std::string ours = certificate("ours");
  const ReservedPort redis_tls;
  const ReservedPort primary_tls;
  StartForSyncs(redis_, fmt::format("{} --tls-port {}", ours, redis_tls.number()));
  StartForSyncs(primary_,
                fmt::format("{} --bind 127.0.0.1 --tls-port {}", ours, primary_tls.number()));
  EveryWrite().Run(redis_);
  Follow(primary_, redis_tls.number());
  ExpectConverged(primary_, redis_);

  primary_.Connect().Run("REPLICAOF NO ONE");
  Follow(redis_, primary_tls.number());
  EveryWrite(2).Run(primary_);
  ExpectConverged(redis_, primary_);

  StartForSyncs(replica_, certificate("stranger"));
  Follow(replica_, primary_tls.number());
  replica_.AwaitOutput("its certificate is not trusted");
}

TEST_F(RolesTest, AClientThatLeavesDuringWaitIsForgotten) {
  primary_.Start();
  {
    Client waiting = primary_.Connect();
    waiting.Send(Encode({"WAIT", "1", "0"}));
    AwaitInfo(primary_, "blocked_clients", "1");
  }
  AwaitInfo(primary_, "connected_clients", "1");
}

}  // namespace
}  // namespace footfall::test
