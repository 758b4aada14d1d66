#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "server/dispatch/replayer.h"
#include "unit/data/series/fixture.h"

namespace footfall::test {

// A second server, which starts from a copy of the first one's disk, has no policy in its
// configuration, and is given the first one's stream.
class Standby final : public changes::Tap {
 public:
  Standby(config::Settings settings, std::unique_ptr<SimulatedFileSystem> disk, const Clock& clock)
      : disk_(std::move(disk)) {
    settings.series.clear();
    settings.replicaof = {"127.0.0.1", 1};
    EXPECT_EQ(server_.emplace(settings, *disk_, clock).Load(), absl::OkStatus());
    client_ = &server_->Connect();
    client_->Run("HELLO 3");
  }

  void Append(const changes::Record& record) override {
    changes::WriteSelect(stream_, record.first_database);
    stream_.buffer().Append(record.commands);
  }
  void Announce(std::string_view /*commands*/) override {}

  TestClient& CatchUp() {
    dispatch::Replayer replayer(server_->services());
    const keyspace::ShardLock lock(server_->services().keyspace, keyspace::kAllShards);
    std::string_view bytes = stream_.buffer().view();
    while (const std::optional<Reply> command = TakeReply(bytes)) {
      const Words words = command->strings();
      EXPECT_EQ(replayer.RunLocked(std::vector<std::string_view>(words.begin(), words.end())),
                absl::OkStatus());
    }
    replayer.Commit();
    stream_.Clear();
    return *client_;
  }

  std::unique_ptr<SimulatedFileSystem> Promote() {
    EXPECT_EQ(CatchUp().Run("REPLICAOF NO ONE"), Ok());
    client_->Run("INCR flushes-the-aof");
    return disk_->AfterCrash();
  }

 private:
  std::unique_ptr<SimulatedFileSystem> disk_;
  std::optional<TestServer> server_;
  TestClient* client_ = nullptr;
  resp::Writer stream_;
};

class StandbyTest : public SeriesTest {
 protected:
  void TearDown() override { server_.reset(); }

  void RestartBoth() {
    if (server_) Run("INCR flushes-the-aof");
    Restart();
    Run("INCR flushes-the-aof");
    standby_.emplace(settings_, disk_->AfterCrash(), clock_);
    server_->services().persistence.changes().set_tap(&*standby_);
  }

  std::optional<Standby> standby_;
};

}  // namespace footfall::test
