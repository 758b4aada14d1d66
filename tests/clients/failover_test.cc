// redis-py and ioredis, each with one client object before, during and after a failover.
#include <list>
#include <string>

#include <gtest/gtest.h>

#include "cluster/cluster.h"
#include "cluster/watched_pair.h"
#include "support/paths.h"

namespace footfall::test {
namespace {

class LibraryTestWithFailover : public testing::Test {
 protected:
  // `mode` is "sentinel" or "cluster". Returns once the clients are writing, and the replica of
  // `primary` has all that they will check.
  void StartClients(const std::string& mode, const std::string& address,
                    const FootfallProcess& primary) {
    const std::string folder = SourcePath("tests/clients/");
    clients_.emplace_back(Words{"/usr/bin/python3", folder + "python/failover.py", mode, address});
    clients_.emplace_back(Words{"node", folder + "node/failover.js", mode, address});
    for (ChildProcess& client : clients_) {
      WaitUntil("a client is writing", [&] {
        return !client.Running() || client.Output().find("writing\n") != std::string::npos;
      });
      ASSERT_TRUE(client.Running()) << client.Output();
    }
    ASSERT_EQ(primary.Connect().Pipeline({{"INCR", "{blog}:mark"}, {"WAIT", "1", "0"}}).back(),
              Integer(1));
  }

  void ExpectClientsToReach(const FootfallProcess& promoted) {
    ASSERT_EQ(promoted.Connect().Run("SET {blog}:failed-over 1"), Ok());
    for (ChildProcess& client : clients_) EXPECT_EQ(client.Wait(), 0) << client.Output();
    for (const std::string library : {"redis-py", "ioredis"}) {
      EXPECT_EQ(promoted.Connect().Run("UV.COUNT " + library + ":after:{blog} 2020-01"),
                Integer(4));
    }
  }

 private:
  std::list<ChildProcess> clients_;
};

TEST_F(LibraryTestWithFailover, SentinelClientsCarryOn) {
  WatchedPair pair;
  const std::string sentinel = Split(pair.sentinels().Addresses()).front();
  ASSERT_NO_FATAL_FAILURE(StartClients("sentinel", sentinel, pair.first()));
  pair.FailOver();
  ExpectClientsToReach(pair.second());
}

TEST_F(LibraryTestWithFailover, ClusterClientsCarryOn) {
  Cluster cluster(Cluster::Watch::kBySentinels);
  auto& [a, b, c] = cluster.groups();
  ASSERT_NO_FATAL_FAILURE(StartClients("cluster", AddressOf(a.first), b.first));
  cluster.FailOver(b);
  ExpectClientsToReach(b.second);
}

}  // namespace
}  // namespace footfall::test
