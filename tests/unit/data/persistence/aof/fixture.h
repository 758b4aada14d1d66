#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include <gmock/gmock.h>

#include "support/fake_clock.h"
#include "support/simulated_file_system.h"
#include "support/test_server.h"

namespace footfall::test {

using namespace std::chrono_literals;

// A sanitizer's build is slow, and does one part in this many of the long tests.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr int kThinning = 4;
#else
inline constexpr int kThinning = 1;
#endif

// Each key, the reserved ones too, as "DATABASE NAME", with its deadline and bytes. A sketch's
// cached count is left out, as it is not logged.
using Contents = std::map<std::string, std::string>;
Contents ContentsOf(TestServer& server);

// Returns once no rewrite is scheduled or in progress.
void AwaitRewrite(TestServer& server);

// A server with the log on, on a simulated disk.
class LogTest : public testing::Test {
 protected:
  static constexpr std::string_view kFirstIncrement = "d/appendonlydir/appendonly.aof.1.incr.aof";
  static constexpr std::string_view kManifest = "d/appendonlydir/appendonly.aof.manifest";

  LogTest();

  // The server that was running, if any, is killed first.
  absl::Status TryToStart();
  void Start() { ASSERT_EQ(TryToStart(), absl::OkStatus()); }
  std::string StartError() { return std::string(Message(TryToStart())); }

  Reply Run(std::string_view line) { return client_->Run(line); }
  std::string Info(std::string_view field) { return InfoField(Run("INFO"), field); }
  void Rewrite();
  // Runs the rewrite that the housekeeper would ask for, if any.
  void Tend();
  // Turns the log off and moves it away, so that the next start loads the snapshot.
  void LeaveOnlyTheSnapshot();

  config::Settings settings_{.dir = "d", .save = {}, .appendonly = true};
  FakeClock clock_;
  std::unique_ptr<SimulatedFileSystem> disk_ = std::make_unique<SimulatedFileSystem>();
  std::optional<TestServer> server_;
  TestClient* client_ = nullptr;
};

}  // namespace footfall::test
