#pragma once

#include <array>
#include <string>

#include "integration/harness/server_process.h"

namespace footfall::test {

// "127.0.0.1:PORT".
std::string AddressOf(const ServerProcess& server);

// Three real Sentinels, of which two are a quorum. Except within FailOver they take minutes to give
// a server up, so a busy machine cannot set off a failover.
class Sentinels {
 public:
  Sentinels();

  // The primary must come to have one replica. `options` are for SENTINEL SET.
  void Watch(const std::string& name, const ServerProcess& primary, const Words& options = {});
  // Returns once each knows the others, and a replica that is in step with the primary.
  void AwaitReplica(const std::string& name);
  // Kills the primary, and returns once all three have put its replica in its place.
  // `while_down` runs after that, while they still count the killed one as down.
  void FailOver(
      const std::string& name, ServerProcess& primary, const ServerProcess& replica,
      const std::function<void()>& while_down = [] {});
  // SENTINEL FAILOVER, which does not wait for the outcome.
  void OrderFailover(const std::string& name);
  void Stop();

  // Separated by spaces.
  std::string Addresses() const;

 private:
  void TellAll(const Words& command);
  void AwaitAll(std::string_view what, const std::function<bool(Client&)>& condition);

  std::array<SentinelProcess, 3> processes_;
};

}  // namespace footfall::test
