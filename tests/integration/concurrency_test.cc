// Several clients at once, on several of the server's threads.

#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "integration/harness/server_process.h"
#include "integration/server_pair.h"

namespace footfall::test {
namespace {

constexpr int kClients = 6;
constexpr int kRounds = 40;
constexpr int kDepth = 50;  // Commands in a pipeline.

// `name`, then enough keys to span many shards.
Words OverManyKeys(const std::string& name) {
  Words command = {name};
  for (int i = 0; i < 8; ++i) command.push_back("key:" + std::to_string(i));
  return command;
}

class ConcurrencyTest : public testing::Test {
 protected:
  ConcurrencyTest() { server_.Start({"--threads", "4"}); }

  // Each client runs `round` kRounds times, on a thread of its own.
  void RunClients(const std::function<void(Client& client, int id, int round)>& round) {
    const auto run = [&](Client client, int id) {
      for (int i = 0; i < kRounds && !HasFailure(); ++i) round(client, id, i);
    };
    std::vector<std::future<void>> clients(kClients);
    for (int id = 0; id < kClients; ++id) {
      clients[id] = std::async(std::launch::async, run, server_.Connect(), id);
    }
    for (std::future<void>& client : clients) client.get();
  }

  FootfallProcess server_;
};

TEST_F(ConcurrencyTest, NoIncrementIsLost) {
  RunClients([](Client& client, int, int) {
    client.Pipeline(std::vector(kDepth, Words{"INCR", "hits"}));
  });
  EXPECT_EQ(server_.Connect().Run("GET hits"), Bulk(std::to_string(kClients * kRounds * kDepth)));
}

TEST_F(ConcurrencyTest, TransactionsAndScriptsAreAtomicAcrossShards) {
  Words declared = OverManyKeys("8");
  declared.insert(declared.begin(),
                  {"EVAL", "for i = 1, #KEYS do redis.call('INCR', KEYS[i]) end"});
  const Words undeclared = {"EVAL", "for i = 7, 0, -1 do redis.call('INCR', 'key:' .. i) end", "0"};
  std::vector<Words> batch = {declared, undeclared, {"MULTI"}};
  for (int i = 0; i < 8; ++i) batch.push_back({"INCR", "key:" + std::to_string(i)});
  batch.insert(batch.end(), {{"EXEC"}, OverManyKeys("MGET")});

  RunClients([&](Client& client, int, int) {
    const Words counts = client.Pipeline(batch).back().strings();
    EXPECT_THAT(counts, testing::Each(counts[0]));
  });
  EXPECT_EQ(server_.Connect().Run("GET key:7"), Bulk(std::to_string(3 * kClients * kRounds)));
}

TEST_F(ConcurrencyTest, WatchMakesReadThenWriteSafe) {
  server_.Connect().Run("SET n 0");
  RunClients([](Client& client, int, int) {
    for (bool committed = false; !committed;) {
      const int n = std::stoi(client.Pipeline({{"WATCH", "n"}, {"GET", "n"}})[1].text);
      const auto replies =
          client.Pipeline({{"MULTI"}, {"SET", "n", std::to_string(n + 1)}, {"EXEC"}});
      committed = replies[2] == Array({Ok()});
    }
  });
  EXPECT_EQ(server_.Connect().Run("GET n"), Bulk(std::to_string(kClients * kRounds)));
}

TEST_F(ConcurrencyTest, ClientsCanBeListedAndMonitoredWhileTheyWork) {
  Client monitor = server_.Connect();
  monitor.Run("MONITOR");
  RunClients([](Client& client, int id, int round) {
    const std::string name = std::to_string(id) + "-" + std::to_string(round);
    const auto replies =
        client.Pipeline({{"CLIENT", "SETNAME", name}, {"INFO", "all"}, {"CLIENT", "LIST"}});
    EXPECT_THAT(replies[2].text, testing::HasSubstr(" name=" + name + " "));
  });
  for (int shown = 0; shown < 2 * kClients * kRounds; ++shown) ASSERT_EQ(monitor.Read().type, '+');
}

TEST_F(ConcurrencyTest, NoVisitorIsLostAmidMergesAndSaves) {
  RunClients([](Client& client, int id, int round) {
    client.Pipeline({AddVisitors("uv", (id * kRounds + round) * kDepth, kDepth),
                     {"PFMERGE", "merged", "uv"},
                     {"PFCOUNT", "uv"},
                     {"BGSAVE"}});
  });
  Client client = server_.Connect();
  client.Call(AddVisitors("alone", 0, kClients * kRounds * kDepth));
  client.Pipeline({{"PFCOUNT", "alone"}, {"PFCOUNT", "uv"}, {"PFCOUNT", "merged"}});
  EXPECT_EQ(client.Run("GET uv"), client.Run("GET alone"));
  EXPECT_EQ(client.Run("GET merged"), client.Run("GET alone"));
}

TEST_F(ConcurrencyTest, MGetNeverSeesHalfAnMSet) {
  const Words get_all = OverManyKeys("MGET");
  RunClients([&](Client& client, int id, int round) {
    // Clients name the keys in different orders, which must not deadlock them.
    Words set_all = {"MSET"};
    const std::size_t keys = get_all.size() - 1;
    for (std::size_t i = 0; i < keys; ++i) {
      set_all.push_back(get_all[1 + (i + id) % keys]);
      set_all.push_back(std::to_string(id * kRounds + round));
    }
    for (const Reply& reply : client.Pipeline(std::vector(kDepth, id % 2 ? set_all : get_all))) {
      if (id % 2 == 0) {
        ASSERT_THAT(reply.elements, testing::Each(reply.elements.at(0)));
      }
    }
  });
}

TEST_F(ConcurrencyTest, ARenamedKeyIsAlwaysInExactlyOnePlace) {
  const Words count_all = OverManyKeys("EXISTS");
  const std::size_t keys = count_all.size() - 1;
  server_.Connect().Call({"SET", count_all[1], "token"});
  std::atomic<std::int64_t> renames = 0;
  RunClients([&](Client& client, int, int) {
    std::vector<Words> commands;
    for (std::size_t i = 0; i < kDepth / 2; ++i) {
      commands.push_back({"RENAME", count_all[1 + i % keys], count_all[1 + (i + 1) % keys]});
      commands.push_back(count_all);
    }
    const std::vector<Reply> replies = client.Pipeline(commands);
    renames += std::ranges::count(replies, Ok());
    for (std::size_t i = 1; i < replies.size(); i += 2) ASSERT_EQ(replies[i], Integer(1));
  });
  EXPECT_GE(renames, kRounds);
}

TEST_F(ConcurrencyTest, KeysExpireThoughNobodyAsksForThem) {
  RunClients([](Client& client, int id, int round) {
    client.Call({"SET", std::to_string(id * kRounds + round), "v", "PX", "20"});
  });
  Client client = server_.Connect();
  client.Run("SET lasting v EX 86400");
  WaitUntil("the keys have gone", [&] { return client.Run("DBSIZE") == Integer(1); });
  EXPECT_EQ(client.Info("expired_keys"), std::to_string(kClients * kRounds));
  EXPECT_EQ(client.Run("GET lasting"), Bulk("v"));
}

}  // namespace
}  // namespace footfall::test
