// Primaries that fail, or that have what Footfall cannot hold.
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <fmt/core.h>

#include "replication/links.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;

// Gives a replica canned answers.
class CannedPrimary {
 public:
  CannedPrimary() {
    const int on = 1;
    Checked(setsockopt(listener_.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on), "setsockopt");
    const sockaddr_in address{.sin_family = AF_INET,
                              .sin_port = htons(static_cast<std::uint16_t>(port())),
                              .sin_addr = {htonl(INADDR_LOOPBACK)}};
    Checked(bind(listener_.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address),
            "bind");
    Checked(listen(listener_.get(), 8), "listen");
  }

  int port() const { return port_.number(); }

  // Agrees to a full sync, sends those bytes and no more, and returns once the replica has hung up.
  void Serve(std::string_view bytes) {
    WaitFor(listener_, POLLIN);
    const Descriptor link(
        Checked(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC), "accept"));
    const std::string all = fmt::format(
        "+PONG\r\n+OK\r\n+OK\r\n-ERR no version\r\n-ERR no drain\r\n\n+FULLRESYNC {} 100\r\n\n{}",
        std::string(40, 'a'), bytes);
    ASSERT_EQ(write(link.get(), all.data(), all.size()), all.size());
    shutdown(link.get(), SHUT_WR);
    char ignored[256];
    do {
      WaitFor(link, POLLIN);
    } while (read(link.get(), ignored, sizeof ignored) > 0);
  }

 private:
  ReservedPort port_;
  Descriptor listener_{Checked(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), "socket")};
};

class LinkFaultsTest : public testing::Test {
 protected:
  // A snapshot with the key "new". The replica then has only "old".
  std::string StartAndMakeSnapshot() {
    replica_.Start();
    replica_.Connect().Pipeline({{"SET", "new", "1"}, {"SAVE"}, {"RENAME", "new", "old"}});
    return ReadFile(replica_.snapshot_path());
  }

  Words Keys() { return replica_.Connect().Run("KEYS *").strings(); }

  void AwaitHalt(std::string_view cause) {
    AwaitInfo(replica_, "master_link_halted", "1");
    EXPECT_THAT(InfoOf(replica_, "master_link_error"), HasSubstr(cause));
    EXPECT_THAT(replica_.process().Output(), HasSubstr(cause));
    EXPECT_EQ(InfoOf(replica_, "slave_priority"), "0");
  }

  FootfallProcess replica_;
  RedisProcess redis_;
};

TEST_F(LinkFaultsTest, AFullSyncThatFailsLeavesTheOldDataAndIsTriedAgain) {
  const std::string snapshot = StartAndMakeSnapshot();
  std::string damaged = snapshot;
  damaged[damaged.rfind("new")] = 'N';
  const std::string mark(40, 'b');
  const std::string with_length = fmt::format("${}\r\n", snapshot.size());
  CannedPrimary primary;
  Follow(replica_, primary.port());

  for (const std::string& bytes :
       {with_length + snapshot.substr(0, snapshot.size() - 4), with_length + damaged,
        fmt::format("$EOF:{}\r\n{}{}", mark, snapshot, std::string(40, 'c')),
        "$5\r\n" + snapshot}) {
    primary.Serve(bytes);
    EXPECT_EQ(Keys(), Words{"old"});
  }
  primary.Serve(with_length + snapshot + Encode({"INCR", "new"}));
  EXPECT_EQ(Keys(), Words{"new"});
  EXPECT_EQ(replica_.Connect().Run("GET new"), Bulk("2"));
}

TEST_F(LinkFaultsTest, HalfATransactionIsNeitherAppliedNorCounted) {
  const std::string snapshot = StartAndMakeSnapshot();
  CannedPrimary primary;
  Follow(replica_, primary.port());
  primary.Serve(fmt::format("${}\r\n{}{}{}", snapshot.size(), snapshot, Encode({"MULTI"}),
                            Encode({"INCR", "new"})));
  EXPECT_EQ(replica_.Connect().Run("GET new"), Bulk("1"));
  EXPECT_EQ(InfoOf(replica_, "slave_repl_offset"), "100");
}

TEST_F(LinkFaultsTest, ACommandThatFailsHereHaltsTheLinkAndForcesAFullSync) {
  const std::string snapshot = StartAndMakeSnapshot();
  CannedPrimary primary;
  Follow(replica_, primary.port());
  primary.Serve(
      fmt::format("${}\r\n{}{}", snapshot.size(), snapshot, Encode({"PFADD", "new", "a"})));
  AwaitHalt("WRONGTYPE");
  EXPECT_EQ(InfoOf(replica_, "repl_backlog_active"), "0");
}

TEST_F(LinkFaultsTest, AnotherTypeInTheSnapshotHaltsTheLinkUnlessItMayBeSkipped) {
  StartAndMakeSnapshot();
  StartForSyncs(redis_);
  redis_.Connect().Pipeline({{"PFADD", "uv", "ann"}, {"HSET", "profile", "a", "b"}});
  Follow(replica_, redis_.port());
  AwaitHalt("\"profile\"");
  EXPECT_EQ(Keys(), Words{"old"});

  replica_.Connect().Run("CONFIG SET skip-unsupported-types yes");
  FollowAndAwait(replica_, redis_);
  EXPECT_EQ(Keys(), Words{"uv"});
  EXPECT_THAT(replica_.process().Output(), HasSubstr("Left out 1 of type hash"));
}

TEST_F(LinkFaultsTest, ACommandThatWeLackHaltsTheLinkBeforeItsTransaction) {
  replica_.Start();
  StartForSyncs(redis_);
  FollowAndAwait(replica_, redis_);
  Client client = redis_.Connect();
  client.Pipeline({{"MULTI"}, {"INCR", "pv"}, {"LPUSH", "queue", "a"}, {"EXEC"}});
  AwaitHalt("no command \"LPUSH\"");
  EXPECT_EQ(Keys(), Words{});

  client.Run("RENAME queue other");
  client.Call({"RESTORE", "copy", "0", client.Run("DUMP other").text});
  replica_.Connect().Run("CONFIG SET skip-unsupported-types yes");
  FollowAndAwait(replica_, redis_);
  EXPECT_EQ(Keys(), Words{"pv"});
  EXPECT_EQ(InfoOf(replica_, "master_commands_skipped"), "3");
  EXPECT_EQ(client.Info("sync_full"), "1");
}

TEST_F(LinkFaultsTest, AStringThatAnotherTypeReplacesGoesEvenIfThatIsSkipped) {
  replica_.Start({"--skip-unsupported-types", "yes"});
  StartForSyncs(redis_);
  FollowAndAwait(replica_, redis_);
  Client client = redis_.Connect();
  for (const char* line : {"MSET a 1 b 1 c 1 d 1", "COPY d d DB 2", "HSET h f v",
                           "COPY h a REPLACE", "COPY h d DB 2 REPLACE", "RENAME h b"}) {
    client.Run(line);
  }
  client.Call({"RESTORE", "c", "0", client.Run("DUMP b").text, "REPLACE"});
  AwaitInStep(replica_, redis_);
  EXPECT_EQ(Keys(), Words{"d"});
  EXPECT_EQ(InfoOf(replica_, "db2"), "");
}

TEST_F(LinkFaultsTest, NewerCommandsAreTranslatedAndADatabaseThatWeLackHaltsAtOnce) {
  const std::string snapshot = StartAndMakeSnapshot();
  CannedPrimary primary;
  Follow(replica_, primary.port());
  primary.Serve(fmt::format("${}\r\n{}DELEX new\r\nMULTI\r\nINCR a\r\nSELECT 16\r\nEXEC\r\n",
                            snapshot.size(), snapshot));
  AwaitHalt("the setting databases");
  EXPECT_EQ(Keys(), Words{});
}

TEST_F(LinkFaultsTest, AReplicaThatDoesNotReadItsSnapshotHoldsUpNoShutdown) {
  StartForSyncs(replica_, "--rdbcompression no");
  Client client = replica_.Connect();
  for (int i = 0; i < 32; ++i) client.Run(fmt::format("SETRANGE large{} 1000000 x", i));
  Client stalled = replica_.Connect();
  stalled.Send(Encode({"REPLCONF", "capa", "eof"}) + Encode({"PSYNC", "?", "-1"}));
  WaitUntil("the sync starts",
            [&] { return client.Info("slave0").find("send_bulk") != std::string::npos; });
  client.Send(Encode({"SHUTDOWN", "SAVE"}));
  replica_.AwaitExit();
  EXPECT_GT(file_size(replica_.snapshot_path()), 32'000'000U);
}

}  // namespace
}  // namespace footfall::test
