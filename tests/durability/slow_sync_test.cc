// A full sync to a replica that is slow to read, beside the primary's work on its own files.

#include <csignal>
#include <filesystem>
#include <string>

#include <gmock/gmock.h>

#include "durability/log_files.h"

namespace footfall::test {
namespace {

class SlowSyncTest : public testing::Test {
 protected:
  // Together they are more than the sockets and the primary's buffers hold.
  static constexpr int kKeyCount = 16;

  // Freezes the replica before the first byte of its snapshot.
  void SetUp() override {
    primary_.Start(Split("--appendonly yes --rdbcompression no --repl-diskless-sync-delay 1000"));
    Client client = primary_.Connect();
    for (int i = 0; i < kKeyCount; ++i) client.Run(fmt::format("SETRANGE large{} 1000000 x", i));
    replica_.Start();
    replica_.Connect().Run(fmt::format("REPLICAOF 127.0.0.1 {}", primary_.port()));
    WaitUntil("the replica asks", [&] { return client.Info("connected_slaves") == "1"; });
    replica_.process().Signal(SIGSTOP);
    client.Run("CONFIG SET repl-diskless-sync-delay 0");
    WaitUntil("the sync starts",
              [&] { return client.Info("slave0").find("send_bulk") != std::string::npos; });
  }

  void TearDown() override { replica_.process().Signal(SIGCONT); }

  void ExpectTheSameSyncToFinish() {
    replica_.process().Signal(SIGCONT);
    Client client = replica_.Connect();
    WaitUntil("the replica has it all", [&] { return client.Run("GET later") == Bulk("v"); });
    EXPECT_EQ(client.Run("DBSIZE"), Integer(kKeyCount + 1));
    EXPECT_EQ(primary_.Connect().Info("sync_full"), "1");
  }

  FootfallProcess primary_;
  FootfallProcess replica_;
};

TEST_F(SlowSyncTest, HoldsUpNoSave) {
  Client client = primary_.Connect();
  EXPECT_EQ(client.Run("SET later v"), Ok());
  EXPECT_EQ(client.Run("SAVE"), Ok());
  ExpectTheSameSyncToFinish();
}

// The same rewrite follows a failed fsync, which a test cannot cause in a real server.
TEST_F(SlowSyncTest, HoldsUpNoRecoveryOfABrokenLog) {
  std::filesystem::remove(ChangeFiles(primary_).back());
  WaitUntil("writes resume", [&] { return primary_.Connect().Run("SET later v") == Ok(); });
  EXPECT_THAT(primary_.process().Output(), testing::HasSubstr("Writes are accepted again"));
  ExpectTheSameSyncToFinish();
}

}  // namespace
}  // namespace footfall::test
