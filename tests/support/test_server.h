#pragma once

#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "data/persistence/persistence.h"
#include "server/dispatch/dispatcher.h"
#include "server/dispatch/shared_state.h"
#include "server/failover/coordinator.h"
#include "server/replication/replication.h"
#include "support/reply.h"

namespace footfall::test {

// A client with no socket.
class TestClient {
 public:
  TestClient(dispatch::Dispatcher& dispatcher, const Clock& clock, sessions::Peer peer);
  ~TestClient() { dispatcher_.Close(session_); }

  // These expect exactly one reply. A line is in redis-cli's quoting.
  Reply Run(std::string_view line) { return RunWords(Split(line)); }
  Reply RunWords(const Words& words);

  // Runs a command, and gives however many replies it has.
  std::vector<Reply> Send(const Words& words) { return SendBatch({words}); }
  std::vector<Reply> SendBatch(const std::vector<Words>& commands);
  // Runs a command, and leaves its reply where it is.
  void Execute(const Words& words);
  // Runs what was posted to the session, and gives the replies that have not been taken.
  std::vector<Reply> Receive();

  sessions::Session& session() { return session_; }
  bool closed() const {
    return session_.killed || session_.state == sessions::Session::State::kClosing;
  }

 private:
  void RunPostedTasks();

  dispatch::Dispatcher& dispatcher_;
  const Clock& clock_;
  std::mutex mutex_;
  std::deque<sessions::Task> posted_;
  sessions::Session session_;
};

// A server with one thread for its clients, and no sockets or housekeeper.
class TestServer {
 public:
  // `serve_others` is called as a script that is over its time limit lets other clients in.
  TestServer(
      config::Settings settings, io::FileSystem& files, const Clock& clock,
      std::function<void()> serve_others = [] {});
  ~TestServer() { persistence_.Stop(); }

  absl::Status Load();

  TestClient& Connect(bool is_local = true);
  void Disconnect(const TestClient& leaving);
  // Changes any setting, even one that CONFIG SET would refuse.
  void Configure(std::string_view name, std::string_view value);
  // Removes the keys that have expired, as the housekeeper would.
  void ExpireKeys();

  dispatch::Services& services() { return services_; }

 private:
  config::LiveSettings settings_;
  keyspace::Keyspace keyspace_{settings_.Get()->databases};
  series::Catalogue catalogue_{keyspace_, settings_.Get()->series};
  std::unique_ptr<dispatch::SharedState> shared_state_;
  persistence::Persistence persistence_;
  replication::Replication replication_;
  failover::Coordinator failover_;
  dispatch::Services services_;
  dispatch::Dispatcher dispatcher_;
  std::list<TestClient> clients_;
  std::int64_t last_client_id_ = 0;
};

}  // namespace footfall::test
