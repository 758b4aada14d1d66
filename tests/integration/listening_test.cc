// Where the server listens, and whom it admits.

#include <arpa/inet.h>

#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <set>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "integration/harness/server_process.h"

namespace footfall::test {
namespace {

// The kernel writes an address as 32-bit words in hexadecimal.
std::string AddressFromKernelText(const std::string& hex) {
  std::array<std::uint32_t, 4> words{};
  for (std::size_t i = 0; i < hex.size() / 8; ++i) {
    words.at(i) = static_cast<std::uint32_t>(std::stoul(hex.substr(8 * i, 8), nullptr, 16));
  }
  std::array<char, INET6_ADDRSTRLEN> text;
  return inet_ntop(hex.size() == 8 ? AF_INET : AF_INET6, words.data(), text.data(), text.size());
}

// As the kernel has them, rather than as the server reports them.
std::set<std::string> AddressesListeningOn(int port) {
  constexpr std::string_view kListening = "0A";
  std::set<std::string> addresses;
  for (const char* path : {"/proc/net/tcp", "/proc/net/tcp6"}) {
    std::ifstream table(path);
    for (std::string line; std::getline(table, line);) {
      const Words columns = Split(line);
      const std::string& local = columns.at(1);
      const std::size_t colon = local.find(':');
      if (columns.at(3) == kListening && std::stoi(local.substr(colon + 1), nullptr, 16) == port) {
        addresses.insert(AddressFromKernelText(local.substr(0, colon)));
      }
    }
  }
  return addresses;
}

class ListeningTest : public testing::Test {
 protected:
  FootfallProcess server_;
  const std::string socket_path_ = server_.directory() / "socket";
};

TEST_F(ListeningTest, ListensOnlyOnLoopbackByDefault) {
  server_.Start();
  std::set<std::string> loopback = {"127.0.0.1"};
  if (HasIpv6Loopback()) loopback.insert("::1");
  EXPECT_EQ(AddressesListeningOn(server_.port()), loopback);
}

TEST_F(ListeningTest, BindReplacesTheDefaultAddresses) {
  server_.Start({"--bind", "127.0.0.1"});
  EXPECT_THAT(AddressesListeningOn(server_.port()), testing::ElementsAre("127.0.0.1"));
}

TEST_F(ListeningTest, Ipv4AndIpv6ReachTheSameKeys) {
  if (!HasIpv6Loopback()) GTEST_SKIP() << "This machine has no IPv6";
  server_.Start();
  EXPECT_EQ(Client::OverTcp("127.0.0.1", server_.port()).Run("INCR n"), Integer(1));
  EXPECT_EQ(Client::OverTcp("::1", server_.port()).Run("INCR n"), Integer(2));
}

TEST_F(ListeningTest, AUnixSocketHasItsPermissionsAndGoesWithTheServer) {
  server_.Start({"--unixsocket", socket_path_, "--unixsocketperm", "640"});
  EXPECT_EQ(std::filesystem::status(socket_path_).permissions(), std::filesystem::perms{0640});
  EXPECT_EQ(Client::OverUnixSocket(socket_path_).Run("INCR n"), Integer(1));
  EXPECT_EQ(server_.Connect().Run("INCR n"), Integer(2));
  server_.Stop();
  EXPECT_FALSE(std::filesystem::exists(socket_path_));
}

TEST_F(ListeningTest, TheSocketOfAKilledServerIsReplaced) {
  server_.Start({"--unixsocket", socket_path_});
  server_.Kill();
  ASSERT_TRUE(std::filesystem::is_socket(socket_path_));
  server_.Start({"--unixsocket", socket_path_, "--port", "0"});
  EXPECT_EQ(Client::OverUnixSocket(socket_path_).Run("PING"), Simple("PONG"));
}

TEST_F(ListeningTest, TheSocketOfALiveServerIsLeftAlone) {
  server_.Start({"--unixsocket", socket_path_});
  EXPECT_THAT(FootfallProcess().FailToStart({"--unixsocket", socket_path_}),
              testing::HasSubstr(socket_path_));
  EXPECT_EQ(Client::OverUnixSocket(socket_path_).Run("PING"), Simple("PONG"));
}

TEST_F(ListeningTest, AFileInTheSocketsPlaceIsLeftAlone) {
  WriteFile(socket_path_, "notes");
  EXPECT_THAT(server_.FailToStart({"--unixsocket", socket_path_}),
              testing::HasSubstr(socket_path_));
  EXPECT_EQ(ReadFile(socket_path_), "notes");
}

TEST_F(ListeningTest, AClientOverMaxClientsIsRefusedUntilAnotherLeaves) {
  server_.Start({"--maxclients", "2"});
  Client staying = server_.Connect();
  {
    Client leaving = server_.Connect();
    EXPECT_EQ(leaving.Run("PING"), Simple("PONG"));
    EXPECT_EQ(server_.Connect().ReadUntilClosed(), "-ERR max number of clients reached\r\n");
    EXPECT_EQ(staying.Info("rejected_connections"), "1");
  }
  WaitUntil("the client has left", [&] { return staying.Info("connected_clients") == "1"; });
  EXPECT_EQ(server_.Connect().Run("PING"), Simple("PONG"));
}

}  // namespace
}  // namespace footfall::test
