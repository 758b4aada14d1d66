#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include <gmock/gmock.h>

#include "commands/dispatcher.h"
#include "commands/shared_state.h"
#include "io/posix_file_system.h"
#include "storage/saver.h"
#include "support/fake_clock.h"
#include "support/reply.h"
#include "support/temp_directory.h"

namespace footfall::test {

using namespace std::chrono_literals;

// A client with no socket.
class TestClient {
 public:
  TestClient(commands::Dispatcher& dispatcher, clients::Peer peer);
  ~TestClient() { dispatcher_.Close(session_); }

  // These expect exactly one reply. A line is in redis-cli's quoting.
  Reply Run(std::string_view line) { return RunWords(Split(line)); }
  Reply RunWords(const Words& words);

  // Runs a command, and gives however many replies it has.
  std::vector<Reply> Send(const Words& words);
  // Runs what was posted to the session, and gives the replies that have not been taken.
  std::vector<Reply> Receive();

  clients::Session& session() { return session_; }
  bool closed() const {
    return session_.killed || session_.state == clients::Session::State::kClosing;
  }

 private:
  void RunPostedTasks();

  commands::Dispatcher& dispatcher_;
  std::mutex mutex_;
  std::deque<clients::Task> posted_;
  clients::Session session_;
};

// A server with one thread, no sockets and a fake clock, and a first client of it.
class CommandTest : public testing::Test {
 protected:
  explicit CommandTest(config::Settings settings = {});

  Reply Run(std::string_view line) { return client().Run(line); }
  Reply RunWords(const Words& words) { return client().RunWords(words); }

  // Adds `prefix`0, `prefix`1 and so on.
  void AddVisitors(const std::string& key, const std::string& prefix, int count);
  std::string Info(std::string_view field) { return InfoField(Run("INFO everything"), field); }
  // Changes any setting, even one that CONFIG SET would refuse.
  void Configure(std::string_view name, std::string_view value);

  TestClient& client() { return clients_.front(); }
  TestClient& Connect(bool is_local = true);
  void Disconnect(const TestClient& leaving);

  clients::Session& session() { return client().session(); }
  commands::Services& services() { return services_; }
  FakeClock& clock() { return clock_; }
  const std::filesystem::path& directory() const { return directory_.path(); }

  // Called as a script that is over its time limit lets other clients in.
  std::function<void()> while_busy_ = [] {};

 private:
  TempDirectory directory_;
  config::LiveSettings settings_;
  FakeClock clock_;
  io::PosixFileSystem files_;
  keyspace::Keyspace keyspace_{settings_.Get()->databases};
  storage::Saver saver_{keyspace_, files_, clock_, settings_};
  std::unique_ptr<commands::SharedState> shared_state_;
  commands::Services services_{shared_state_->With(settings_, clock_, keyspace_, saver_)};
  commands::Dispatcher dispatcher_{services_, 0, [this] { while_busy_(); }};
  std::list<TestClient> clients_;
  std::int64_t last_client_id_ = 0;
};

inline const Reply kSyntaxError = Err("ERR syntax error");
inline const Reply kNotAnInteger = Err("ERR value is not an integer or out of range");

}  // namespace footfall::test
