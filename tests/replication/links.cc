#include "replication/links.h"

#include "durability/contents.h"

namespace footfall::test {

void StartForSyncs(ServerProcess& server, std::string_view more_flags) {
  server.Start(Split(fmt::format("--repl-diskless-sync-delay 0 {}", more_flags)));
}

std::string InfoOf(const ServerProcess& server, std::string_view field) {
  return server.Connect().Info(field);
}

void AwaitInfo(const ServerProcess& server, std::string_view field, std::string_view value) {
  Client client = server.Connect();
  WaitUntil(fmt::format("{} is {}", field, value), [&] { return client.Info(field) == value; });
}

void Follow(const ServerProcess& replica, int primary_port) {
  EXPECT_EQ(replica.Connect().Run(fmt::format("REPLICAOF 127.0.0.1 {}", primary_port)), Ok());
}

void AwaitInStep(const ServerProcess& replica, const ServerProcess& primary) {
  Client ahead = primary.Connect();
  Client behind = replica.Connect();
  WaitUntil("the replica is in step", [&] {
    const Reply goal = ahead.Run("INFO replication");
    const Reply state = behind.Run("INFO replication");
    return InfoField(state, "master_link_status") == "up" &&
           InfoField(state, "master_replid") == InfoField(goal, "master_replid") &&
           std::stoll(InfoField(state, "slave_repl_offset")) >=
               std::stoll(InfoField(goal, "master_repl_offset"));
  });
}

void ExpectConverged(const ServerProcess& replica, const ServerProcess& primary) {
  AwaitInStep(replica, primary);
  const Contents expected = ReadContents(primary.Connect());
  EXPECT_FALSE(expected.empty());
  EXPECT_EQ(CompareContents(expected, ReadContents(replica.Connect())), absl::OkStatus());
}

}  // namespace footfall::test
