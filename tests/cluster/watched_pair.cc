#include "cluster/watched_pair.h"

#include <fstream>

namespace footfall::test {
namespace {

// The default user stays open, for the tests.
constexpr std::string_view kPairSettings = R"(repl-diskless-sync-delay = 0  # Syncs are small.
masteruser = "replica"
masterauth = "secret-1"
user = [
  "replica on >secret-1 +psync +replconf +ping",
  "sentinel on >secret-2 &__sentinel__:hello +ping +info +role +subscribe +publish +multi +exec +slaveof +replicaof +failover +config|rewrite +client|setname +client|kill +client|pause +client|unpause +script|kill",
]
)";

}  // namespace

WatchedPair::WatchedPair() {
  std::ofstream(FileOf(first_)) << kComment << kPairSettings;
  StartFromFile(first_);
  std::ofstream(FileOf(second_)) << kComment << "replicaof = \"127.0.0.1 " << first_.port()
                                 << "\"\n"
                                 << kPairSettings;
  StartFromFile(second_);
  sentinels_.Watch("uv", first_, {"auth-user", "sentinel", "auth-pass", "secret-2"});
  sentinels_.AwaitReplica("uv");
  WaitUntil("the primary would remember its Sentinels after a kill",
            [&] { return exists(first_.directory() / "sentinel-state"); });
}

void WatchedPair::StartFromFile(FootfallProcess& server) {
  server.Start({"--config", FileOf(server), "--bind", "127.0.0.1"});
}

std::filesystem::path WatchedPair::FileOf(const FootfallProcess& server) {
  return server.directory() / "footfall.toml";
}

}  // namespace footfall::test
