// Each way of pairing Footfall with itself or with a real Redis.
#include <atomic>
#include <csignal>
#include <future>
#include <vector>

#include "durability/every_write.h"
#include "replication/links.h"

namespace footfall::test {
namespace {

// Two clients that write until this is destroyed: every kind of command, and a steady count.
class Traffic {
 public:
  explicit Traffic(const ServerProcess& server) {
    writers_.push_back(std::async(std::launch::async, [&] {
      EveryWrite workload;
      do {
        workload.Run(server);
      } while (!stopping_ && ++rounds_ < 2);
    }));
    writers_.push_back(std::async(std::launch::async, [&] {
      Client client = server.Connect();
      client.Run("SELECT 9");
      for (; !stopping_; ++visits_) {
        const int visit = visits_;
        client.Pipeline(
            {AddVisitors(fmt::format("uv:{}", visit % 7), visit * 5, 5), {"INCR", "pv"}});
      }
    }));
    AwaitMore();
  }
  ~Traffic() { stopping_ = true; }

  void AwaitMore() {
    WaitUntil("more is written", [this, goal = visits_ + 20] { return visits_ > goal; });
  }
  void Finish() {
    AwaitMore();
    stopping_ = true;
    for (std::future<void>& writer : writers_) writer.get();
  }

 private:
  std::atomic<bool> stopping_ = false;
  std::atomic<int> visits_ = 0;
  int rounds_ = 0;
  std::vector<std::future<void>> writers_;
};

enum class Pair { kWeFollowRedis, kRedisFollowsUs, kWeFollowUs };

class PairTest : public testing::TestWithParam<Pair> {
 protected:
  void SetUp() override {
    for (ServerProcess* server : {&primary_, &replica_}) {
      StartForSyncs(*server, "--repl-backlog-size 64mb");
    }
  }

  FootfallProcess footfall_;
  FootfallProcess other_footfall_;
  RedisProcess redis_;
  ServerProcess& primary_ =
      GetParam() == Pair::kWeFollowRedis ? static_cast<ServerProcess&>(redis_) : footfall_;
  ServerProcess& replica_ =
      GetParam() == Pair::kRedisFollowsUs ? static_cast<ServerProcess&>(redis_) : other_footfall_;
};

TEST_P(PairTest, ConvergesUnderWritesAndResumesACutLink) {
  replica_.Connect().Run("SET own 1");
  Traffic traffic(primary_);
  FollowAndAwait(replica_, primary_);
  traffic.AwaitMore();
  AwaitInStep(replica_, primary_);

  EXPECT_EQ(primary_.Connect().Run("CLIENT KILL TYPE replica"), Integer(1));
  AwaitInfo(primary_, "sync_partial_ok", "1");
  AwaitInStep(replica_, primary_);
  EXPECT_EQ(replica_.Connect().Run("CLIENT KILL TYPE master"), Integer(1));
  AwaitInfo(primary_, "sync_partial_ok", "2");

  traffic.Finish();
  ExpectConverged(replica_, primary_);
  EXPECT_EQ(InfoOf(primary_, "sync_full"), "1");
}

TEST_P(PairTest, TheTwoSwapRolesAndLoseNothing) {
  FollowAndAwait(replica_, primary_);
  EveryWrite(2).Run(primary_);

  // As the manual says, and with a replica that lags.
  const bool lags = GetParam() != Pair::kWeFollowRedis;  // Redis would take the older data.
  const ReservedPort nowhere;
  AwaitInStep(replica_, primary_);
  replica_.process().Signal(SIGSTOP);
  for (int i = 0; lags && i < 16; ++i) {
    primary_.Connect().Call(
        {"SET", "large", std::string(std::size_t{1} << 20, static_cast<char>(i))});
  }
  primary_.Connect().Run("SET last 1");
  Follow(primary_, lags ? replica_.port() : nowhere.number());
  replica_.process().Signal(SIGCONT);
  const std::string last = InfoOf(primary_, "master_repl_offset");
  WaitUntil("the replica has the last write",
            [&] { return std::stoll(InfoOf(replica_, "master_repl_offset")) >= std::stoll(last); });
  EXPECT_EQ(replica_.Connect().Run("REPLICAOF NO ONE"), Ok());
  if (!lags) Follow(primary_, replica_.port());
  EXPECT_EQ(replica_.Connect().Run("GET last"), Bulk("1"));

  EveryWrite(3).Run(replica_);
  ExpectConverged(primary_, replica_);
  EXPECT_NE(InfoOf(replica_, "sync_partial_ok"), "0");
}

TEST_P(PairTest, ASlowReplicaIsDroppedAtItsLimitAndRecovers) {
  Client client = primary_.Connect();
  client.Run("CONFIG SET repl-backlog-size 16kb client-output-buffer-limit 'replica 1mb 0 0'");
  client.Run("SET first 1");
  FollowAndAwait(replica_, primary_);
  client.Run("INCR first");
  AwaitInStep(replica_, primary_);

  replica_.process().Signal(SIGSTOP);
  const std::string value(std::size_t{256} << 10, 'x');
  WaitUntil("the replica is dropped", [&] {
    client.Call({"SET", "large", value});
    return client.Info("connected_slaves") == "0";
  });
  replica_.process().Signal(SIGCONT);
  EXPECT_THAT(primary_.process().Output(), testing::ContainsRegex("output.buffer.limit"));
  client.Run("INCR first");
  ExpectConverged(replica_, primary_);
  EXPECT_GE(std::stoi(client.Info("sync_full")) + std::stoi(client.Info("sync_partial_ok")), 2);
}

TEST_P(PairTest, WaitAndMessagesReachTheReplica) {
  FollowAndAwait(replica_, primary_);
  Client listener = replica_.Connect();
  listener.Run("SUBSCRIBE news");
  Client client = primary_.Connect();
  client.Run("PFADD uv ann bob");
  EXPECT_EQ(client.Run("WAIT 1 0"), Integer(1));
  EXPECT_EQ(replica_.Connect().Run("PFCOUNT uv"), Integer(2));
  EXPECT_EQ(client.Run("WAIT 2 20"), Integer(1));

  client.Run("PUBLISH news one");
  client.Pipeline({{"MULTI"}, {"PUBLISH", "news", "two"}, {"INCR", "pv"}, {"EXEC"}});
  EXPECT_EQ(listener.Read().elements.back(), Bulk("one"));
  EXPECT_EQ(listener.Read().elements.back(), Bulk("two"));
  EXPECT_EQ(replica_.Connect().Run("GET pv"), Bulk("1"));
}

std::string NameOfPair(const testing::TestParamInfo<Pair>& each) {
  constexpr const char* kNames[] = {"WeFollowRedis", "RedisFollowsUs", "WeFollowUs"};
  return kNames[each.index];
}

INSTANTIATE_TEST_SUITE_P(Pairs, PairTest,
                         testing::Values(Pair::kWeFollowRedis, Pair::kRedisFollowsUs,
                                         Pair::kWeFollowUs),
                         NameOfPair);

}  // namespace
}  // namespace footfall::test
