// The memory that all clients together can take.

#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "integration/harness/server_process.h"

namespace footfall::test {
namespace {

class ClientEvictionTest : public testing::Test {
 protected:
  Client Start(const Words& flags = {}) {
    server_.Start(flags);
    return server_.Connect();
  }

  // Has the server keep that much for the client. Unlike replies, none of it fits in a socket.
  static void Hold(Client& client, int megabytes) {
    client.Run("MULTI");
    for (int i = 0; i < 100 * megabytes; ++i) client.Call({"ECHO", std::string(10'000, 'x')});
  }

  FootfallProcess server_;
};

TEST_F(ClientEvictionTest, ThereIsALimitByDefaultThatASmallMaxmemoryDoesNotShrink) {
  Client client = Start();
  EXPECT_GE(std::stoll(client.Info("maxmemory_clients")), 64 << 20);
  client.Run("CONFIG SET maxmemory 1kb");
  EXPECT_GE(std::stoll(client.Info("maxmemory_clients")), 64 << 20);
}

TEST_F(ClientEvictionTest, ClientsThatNeverReadAreKeptWithinTheTotal) {
  Client bystander = Start({"--maxmemory-clients", "40mb"});
  bystander.Run("SETRANGE k 16000000 x");
  std::vector<Client> deaf;
  while (deaf.size() < 8) deaf.emplace_back(server_.Connect()).Send("GET k\r\n");
  WaitUntil("all but two are evicted", [&] {
    return std::stoi(bystander.Info("evicted_clients")) >= 6 &&
           std::stoll(bystander.Info("mem_clients_normal")) <= 40 << 20;
  });
  server_.AwaitOutput("over maxmemory-clients");
  EXPECT_EQ(bystander.Info("client_output_buffer_limit_disconnections"), "0");
}

TEST_F(ClientEvictionTest, IdleClientsAreNotEvictedForTheBuffersThatTheyOnceFilled) {
  Client admin = Start({"--maxmemory-clients", "2mb"});
  const std::string text(100'000, 'x');
  std::vector<Client> idle;
  while (idle.size() < 60) {
    ASSERT_EQ(idle.emplace_back(server_.Connect()).Call({"ECHO", text}), Bulk(text));
  }
  EXPECT_LT(std::stoll(admin.Info("mem_clients_normal")), 2 << 20);

  // Those that came first still have their buffers, which would not fit in this.
  EXPECT_EQ(admin.Run("CONFIG SET maxmemory-clients 256kb"), Ok());
  for (Client& client : idle) EXPECT_EQ(client.Run("PING"), Simple("PONG"));
  EXPECT_EQ(admin.Info("evicted_clients"), "0");
}

TEST_F(ClientEvictionTest, TheLargestGoesFirstWhoeverPassesTheLimit) {
  Client admin = Start({"--maxmemory-clients", "5500k"});
  Client large = server_.Connect();
  Client small = server_.Connect();
  Hold(large, 4);
  Hold(small, 2);
  EXPECT_EQ(large.ReadUntilClosed(), "");
  EXPECT_EQ(small.Run("PING"), Simple("QUEUED"));
  EXPECT_EQ(admin.Info("evicted_clients"), "1");

  EXPECT_EQ(admin.Run("CONFIG SET maxmemory 10mb maxmemory-clients 10%"), Ok());
  EXPECT_EQ(small.ReadUntilClosed(), "");
  EXPECT_EQ(admin.Info("evicted_clients"), "2");
  admin.Run("CONFIG RESETSTAT");
  EXPECT_EQ(admin.Info("evicted_clients"), "0");
}

TEST_F(ClientEvictionTest, OneReplyOrRequestCannotPassTheLimit) {
  Client bystander = Start({"--maxmemory-clients", "4mb"});
  bystander.Run("SETRANGE k 1000000 x");
  Words mget(500, "k");
  mget[0] = "MGET";
  EXPECT_THROW(server_.Connect().Call(mget), ConnectionClosed);
  EXPECT_THROW(server_.Connect().Call({"SET", "k", std::string(8'000'000, 'y')}), ConnectionClosed);
  EXPECT_EQ(bystander.Run("STRLEN k"), Integer(1'000'001));
  EXPECT_EQ(bystander.Info("evicted_clients"), "2");
}

TEST_F(ClientEvictionTest, AnExemptClientIsNeitherEvictedNorHeldAgainstOthers) {
  Client bystander = Start({"--maxmemory-clients", "1mb"});
  bystander.Run("SETRANGE k 3000000 x");
  Client exempt = server_.Connect();
  EXPECT_EQ(exempt.Run("CLIENT NO-EVICT on"), Ok());
  EXPECT_EQ(exempt.Run("GET k").text.size(), 3'000'001);
  Hold(exempt, 2);
  EXPECT_EQ(server_.Connect().Info("evicted_clients"), "0");
  EXPECT_EQ(exempt.Run("DISCARD"), Ok());
  EXPECT_EQ(exempt.Run("CLIENT NO-EVICT off"), Ok());
  EXPECT_THROW(exempt.Run("GET k"), ConnectionClosed);
  EXPECT_EQ(bystander.Run("PING"), Simple("PONG"));
}

TEST_F(ClientEvictionTest, AReplicaIsNotEvicted) {
  Client admin = Start({"--maxmemory-clients", "128kb", "--repl-diskless-sync-delay", "0",
                        "--rdbcompression", "no"});
  admin.Run("SETRANGE k 8000000 x");
  FootfallProcess replica;
  replica.Start({"--replicaof", "127.0.0.1", std::to_string(server_.port())});
  WaitUntil("it has the key", [&] { return replica.Connect().Run("EXISTS k") == Integer(1); });
  EXPECT_EQ(admin.Info("evicted_clients"), "0");
}

}  // namespace
}  // namespace footfall::test
