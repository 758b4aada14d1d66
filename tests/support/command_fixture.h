#pragma once

#include <chrono>
#include <functional>
#include <string_view>

#include <gmock/gmock.h>

#include "base/io/posix_file_system.h"
#include "support/fake_clock.h"
#include "support/reply.h"
#include "support/temp_directory.h"
#include "support/test_server.h"

namespace footfall::test {

using namespace std::chrono_literals;

// A server on a fake clock, and a first client of it.
class CommandTest : public testing::Test {
 protected:
  explicit CommandTest(config::Settings settings = {});

  Reply Run(std::string_view line) { return client().Run(line); }
  Reply RunWords(const Words& words) { return client().RunWords(words); }

  // Adds `prefix`0, `prefix`1 and so on.
  void AddVisitors(const std::string& key, const std::string& prefix, int count);
  std::string Info(std::string_view field) { return InfoField(Run("INFO everything"), field); }
  void Configure(std::string_view name, std::string_view value) { server_.Configure(name, value); }

  TestClient& client() { return client_; }
  TestClient& Connect(bool is_local = true) { return server_.Connect(is_local); }
  void Disconnect(const TestClient& leaving) { server_.Disconnect(leaving); }

  sessions::Session& session() { return client().session(); }
  dispatch::Services& services() { return server_.services(); }
  void ExpireKeys() { server_.ExpireKeys(); }
  FakeClock& clock() { return clock_; }
  const std::filesystem::path& directory() const { return directory_.path(); }

  // Called as a script that is over its time limit lets other clients in.
  std::function<void()> while_busy_ = [] {};

 private:
  TempDirectory directory_;
  FakeClock clock_;
  io::PosixFileSystem files_;
  TestServer server_;
  TestClient& client_ = server_.Connect();
};

inline const Reply kSyntaxError = Err("ERR syntax error");
inline const Reply kNotAnInteger = Err("ERR value is not an integer or out of range");

}  // namespace footfall::test
