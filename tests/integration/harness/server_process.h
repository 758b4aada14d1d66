// Real servers for a test, each on a loopback port and in a scratch directory of its own.
//
//   FootfallProcess server;
//   server.Start({"--threads", "4"});
//   EXPECT_EQ(server.Connect().Run("PING"), Simple("PONG"));
#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "integration/harness/child_process.h"
#include "integration/harness/client.h"
#include "support/temp_directory.h"

namespace footfall::test {

class ServerProcess {
 public:
  // Returns once it serves clients. `flags` come after those that set the port and the directory.
  // There are no save points unless they add some.
  void Start(const Words& flags = {});
  // For a start that must fail with status 1. Returns what the server printed.
  std::string FailToStart(const Words& flags = {});
  // Starts it, and kills it after `delay`, whether or not it is ready by then.
  void KillWhileStarting(const Words& flags, std::chrono::nanoseconds delay);
  // Stops it, and starts it with the same flags, port and directory.
  void Restart();

  // Each of these fails the test unless the server exits as it should. That is how a sanitizer's
  // report in the server is noticed.
  void Stop();       // With SIGTERM.
  void Kill();       // With SIGKILL.
  void AwaitExit();  // After a SHUTDOWN.

  Client Connect() const { return Client::OverTcp("127.0.0.1", port()); }
  void AwaitOutput(std::string_view text);

  int port() const { return port_.number(); }
  const std::filesystem::path& directory() const { return directory_.path(); }
  std::filesystem::path snapshot_path() const { return directory() / "dump.rdb"; }
  // While it is started.
  ChildProcess& process() { return child_.value(); }

 protected:
  explicit ServerProcess(std::string_view ready_message) : ready_message_(ready_message) {}
  // Stops it if it is started.
  ~ServerProcess();

  Words command_;  // The program, and the flags that it always gets.

 private:
  void Spawn(const Words& flags);
  // False if it exits before it is ready.
  bool Launch(const Words& flags);
  // Returns what it printed.
  std::string ExpectExit(int status);

  std::string ready_message_;
  TempDirectory directory_;
  ReservedPort port_;
  Words flags_;
  std::optional<ChildProcess> child_;
};

// The server of this build.
class FootfallProcess : public ServerProcess {
 public:
  FootfallProcess();
};

// The Redis inside Debian's redis-tools, or the program that FOOTFALL_REDIS_SERVER names.
class RedisProcess : public ServerProcess {
 public:
  RedisProcess();
};

// The same program as a Sentinel, which at first watches nothing.
class SentinelProcess : public ServerProcess {
 public:
  SentinelProcess();
};

}  // namespace footfall::test
