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

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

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

TEST_F(HealthTest, ItFailsWhileAPrimaryWaitsForSentinelToConfirmIt) {
  Start();
  Run(fmt::format("PUBLISH __sentinel__:hello 127.0.0.1,26379,{},0,uv,127.0.0.1,{},0",
                  std::string(40, 'a'), server_.port()));
  WaitUntil("the Sentinel is remembered", [&] {
    return std::filesystem::exists(server_.snapshot_path().parent_path() / "sentinel-state");
  });
  server_.Restart();
  ASSERT_EQ(server_.Connect().Info("sentinel_fence"), "unconfirmed");
  EXPECT_EQ(Get("/healthz").status, 503);
  EXPECT_EQ(Get("/healthz").body, "READONLY\n");
  EXPECT_THAT(Get("/metrics").body, HasSubstr("\nfootfall_fenced 1\n"));

  ASSERT_EQ(Run("REPLICAOF NO ONE"), Ok());
  EXPECT_EQ(Get("/healthz").body, "ok\n");
  EXPECT_THAT(Get("/metrics").body, HasSubstr("\nfootfall_fenced 0\n"));
}

TEST_F(HealthTest, TooFewReplicasShowInTheMetricsButLeaveThePrimaryReadyForThem) {
  Start("--min-replicas-to-write 1 --repl-diskless-sync-delay 0");
  EXPECT_EQ(Get("/healthz").body, "ok\n");
  EXPECT_THAT(Get("/metrics").body, HasSubstr("\nfootfall_enough_replicas 0\n"));

  FootfallProcess replica;
  replica.Start({"--replicaof", "127.0.0.1", std::to_string(server_.port())});
  WaitUntil("writes are taken", [&] { return Run("SET page home") == Ok(); });
  EXPECT_THAT(Get("/metrics").body, HasSubstr("\nfootfall_enough_replicas 1\n"));
}

TEST_F(HealthTest, AReplicaIsHealthyThoughItRefusesWrites) {
  FootfallProcess primary;
  primary.Start();
  Start(fmt::format("--min-replicas-to-write 1 --replicaof 127.0.0.1 {}", primary.port()));
  EXPECT_EQ(Get("/healthz").body, "ok\n");
  EXPECT_THAT(Get("/metrics").body, Not(HasSubstr("footfall_enough_replicas")));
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
    for (const char* path : {"/api/series", "/api/report?series=uv", "/api/slots"}) {
      EXPECT_EQ(Get(path).status, 503) << path;
    }
    EXPECT_THAT(Get("/metrics?series=uv").body,
                AllOf(HasSubstr("\nfootfall_loading 1\n"), HasSubstr("\nfootfall_clients "),
                      Not(HasSubstr("footfall_sketches")), Not(HasSubstr("footfall_log_"))));
    pipe << snapshot;
    return client;
  });
  Start();
  Client client = early.get();
  EXPECT_EQ(client.Run("GET page"), Bulk("home"));
  EXPECT_EQ(client.Info("loading"), "0");
  EXPECT_THAT(Get("/metrics").body,
              AllOf(HasSubstr("\nfootfall_loading 0\n"), HasSubstr("\nfootfall_sketches 0\n")));
}

}  // namespace
}  // namespace footfall::test
