// A server that cannot take writes says so, to health checks and to clients.
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <future>
#include <string>

#include <gmock/gmock.h>

#include "http/fixture.h"

namespace footfall::test {
namespace {

using HealthTest = HttpTest;

TEST_F(HealthTest, ItFailsWhileWritesAreRefusedForWantOfMemory) {
  Start();
  Run("SET page home");
  ASSERT_EQ(Run("CONFIG SET maxmemory 1"), Ok());
  EXPECT_EQ(Get("/healthz").status, 503);
  EXPECT_EQ(Get("/healthz").body, "OOM\n");
  ASSERT_EQ(Run("CONFIG SET maxmemory 1gb"), Ok());
  EXPECT_EQ(Get("/healthz").body, "ok\n");
}

TEST_F(HealthTest, ClientsGetLoadingUntilTheDataIsThere) {
  Start();
  server_.Connect().Pipeline({Split("SET page home"), {"SAVE"}});
  server_.Stop();
  // The load lasts until the snapshot has been written into the pipe.
  const std::string snapshot = ReadFile(server_.snapshot_path());
  std::filesystem::remove(server_.snapshot_path());
  Checked(mkfifo(server_.snapshot_path().c_str(), 0600), "mkfifo");

  std::future<Client> early = std::async(std::launch::async, [&] {
    std::ofstream pipe(server_.snapshot_path());
    Client client = server_.Connect();
    for (const char* line : {"GET page", "PING", "SAVE", "CONFIG SET appendonly yes"}) {
      EXPECT_THAT(client.Run(line).text, testing::StartsWith("LOADING")) << line;
    }
    EXPECT_EQ(client.Run("CLIENT SETNAME early"), Ok());
    EXPECT_EQ(client.Info("loading"), "1");
    EXPECT_EQ(Get("/healthz").body, "LOADING\n");
    pipe << snapshot;
    return client;
  });
  Start();
  Client client = early.get();
  EXPECT_EQ(client.Run("GET page"), Bulk("home"));
  EXPECT_EQ(client.Info("loading"), "0");
}

}  // namespace
}  // namespace footfall::test
