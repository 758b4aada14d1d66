#pragma once

#include <chrono>
#include <string_view>

#include <gmock/gmock.h>

#include "commands/dispatcher.h"
#include "io/posix_file_system.h"
#include "storage/saver.h"
#include "support/fake_clock.h"
#include "support/reply.h"
#include "support/temp_directory.h"

namespace footfall::test {

using namespace std::chrono_literals;

// One client of a server that has no sockets and a fake clock.
class CommandTest : public testing::Test {
 protected:
  // In redis-cli's quoting.
  Reply Run(std::string_view line) { return RunWords(Split(line)); }
  Reply RunWords(const Words& words);

  // Adds `prefix`0, `prefix`1 and so on.
  void AddVisitors(const std::string& key, const std::string& prefix, int count);
  std::string Info(std::string_view field) { return InfoField(Run("INFO"), field); }

  config::Settings& settings() { return settings_; }
  FakeClock& clock() { return clock_; }
  commands::Session& session() { return session_; }

 private:
  TempDirectory directory_;
  config::Settings settings_{.dir = directory_.path(), .save = {}};
  FakeClock clock_;
  io::PosixFileSystem files_;
  commands::CommandTable table_;
  keyspace::Keyspace keyspace_{settings_.databases};
  storage::Saver saver_{keyspace_, files_, clock_, settings_};
  commands::Statistics statistics_{1};
  commands::Services services_{settings_, clock_, table_, keyspace_, saver_, statistics_};
  commands::Dispatcher dispatcher_{services_, statistics_.thread(0)};
  commands::Session session_{.id = 1};
};

inline const Reply kSyntaxError = Err("ERR syntax error");
inline const Reply kNotAnInteger = Err("ERR value is not an integer or out of range");

}  // namespace footfall::test
