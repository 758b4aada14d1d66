// Kills the server again and again under concurrent writes, saves and rewrites, and checks what
// each restart finds. FOOTFALL_CRASH_KILLS sets the length and FOOTFALL_CRASH_SEED the seed. The
// seed fixes each round's commands and the plan of its kill, but not how the threads interleave.

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <future>
#include <random>
#include <thread>

#include <absl/cleanup/cleanup.h>
#include <gmock/gmock.h>

#include "durability/crash_client.h"
#include "durability/log_files.h"

namespace footfall::test {
namespace {

int NumberFromEnvironment(const char* name, int otherwise) {
  const char* chosen = secure_getenv(name);
  return chosen != nullptr ? std::stoi(chosen) : otherwise;
}

class CrashTest : public testing::Test {
 protected:
  static constexpr int kClientCount = 4;
  static constexpr int kBallastDatabase = 2;

  CrashTest() {
    for (int i = 0; i < kClientCount; ++i) letters_ += clients_.emplace_back(i).letter();
  }

  // Starts the server on an empty directory, and stores what no client changes.
  void Prepare(int ballast_keys) {
    Start();
    Client client = server_.Connect();
    LoadTransferScripts(client);
    client.Call({"SELECT", std::to_string(kBallastDatabase)});
    std::vector<Words> sets;
    for (int i = 0; i < ballast_keys; ++i) {
      std::string bytes(16'000, '\0');
      for (char& byte : bytes) byte = static_cast<char>(random_());
      sets.push_back({"SET", fmt::format("ballast:{}", i), bytes});
      ballast_[{kBallastDatabase, sets.back()[1]}] = {bytes};
    }
    EXPECT_THAT(client.Pipeline(sets), testing::Each(Ok()));
  }

  // Each start takes the next policy, and any number of threads.
  Words NextFlags() {
    constexpr std::array kPolicies = {"always", "everysec", "no"};
    return Split(fmt::format(
        "--appendonly yes --appendfsync {} --threads {} --auto-aof-rewrite-min-size 64kb "
        "--auto-aof-rewrite-percentage {}",
        kPolicies[start_count_++ % kPolicies.size()], 2 + Below(3), rewrites_ ? 5 : 0));
  }

  void Start() {
    const Words flags = NextFlags();
    if (start_count_ % 4 == 0) {
      server_.KillWhileStarting(flags, last_start_time_ * Below(100) / 100);
      ++kills_in_start_;
    }
    const auto began = std::chrono::steady_clock::now();
    server_.Start(flags);
    last_start_time_ = std::chrono::steady_clock::now() - began;
  }

  void WriteAndKill() {
    Client admin = server_.Connect();
    LoadTransferScripts(admin);  // DEV
    ASSERT_EQ(admin.Call({"DEL", kSharedSketch}).type, ':');
    const auto files_before = ChangeFiles(server_);
    const auto draft_time_before = SnapshotDraftTime();

    std::vector<std::future<void>> writers;
    {
      // The writers end only with the server, also if something here throws.
      const absl::Cleanup kill = [&] { server_.process().Signal(SIGKILL); };
      for (CrashClient& client : clients_) {
        writers.push_back(std::async(std::launch::async, &CrashClient::WriteUntilClosed, &client,
                                     server_.Connect(), random_(), std::ref(acknowledged_)));
      }
      AwaitMomentToKill(admin, writers);
    }
    server_.Kill();
    for (auto& writer : writers) writer.get();

    // A rewrite begins by adding a file of changes, and ends by dropping all the earlier ones.
    const auto files = ChangeFiles(server_);
    if (files.size() > 1 && files != files_before) ++kills_in_rewrite_;
    if (SnapshotDraftTime() > draft_time_before) ++kills_in_save_;
  }

  Contents Restart() {
    Start();
    Contents contents = ReadContents(server_.Connect());
    Client connection = server_.Connect();
    for (const CrashClient& client : clients_) client.AddRowsAsKeys(connection, contents);
    return WithDenseSketches(std::move(contents));
  }

  absl::Status Check(Contents contents) {
    SharedHistory history;
    for (const CrashClient& client : clients_) history.Merge(client.history());
    const absl::Status shared = CheckSharedKeys(contents, letters_, history);

    for (CrashClient& client : clients_) FOOTFALL_RETURN_IF_ERROR(client.Recover(contents));
    FOOTFALL_RETURN_IF_ERROR(shared);
    std::erase_if(contents, [](const auto& entry) {
      return entry.first.database == 0 && entry.first.name.starts_with(kSharedPrefix);
    });
    return CompareContents(ballast_, contents);
  }

  void AwaitMomentToKill(Client& admin, const std::vector<std::future<void>>& writers) {
    for (int steps = 1 + Below(3); steps > 0; --steps) {
      AwaitWrites(1 + Below(600), writers);
      if (!rewrites_ || Below(4) == 0) continue;
      const bool rewrite = Below(3) != 0;
      const auto files_before = ChangeFiles(server_);
      // Each is refused, or put off, while a save or a rewrite is running.
      WaitUntil("the server starts to save", [&] {
        return admin.Run(rewrite ? "BGREWRITEAOF" : "BGSAVE").text.ends_with("started");
      });
      // Or on a disk with slow syncs, most kills would come before the base is begun.
      if (rewrite && Below(3) != 0) {
        WaitUntil("the log changes file", [&] { return ChangeFiles(server_) != files_before; });
      }
    }
    const Reply info = admin.Run("INFO persistence");
    EXPECT_EQ(InfoField(info, "aof_last_bgrewrite_status"), "ok");
    EXPECT_EQ(InfoField(info, "rdb_last_bgsave_status"), "ok");
    // Anything up to 32 ms, but mostly short, to suit both fast disks and slow ones.
    const int scale_us = 1000 << Below(6);
    std::this_thread::sleep_for(std::chrono::microseconds(Below(scale_us)));
  }

  // Also ends if a writer has failed.
  void AwaitWrites(int count, const std::vector<std::future<void>>& writers) {
    const std::int64_t goal = acknowledged_ + count;
    WaitUntil("writes are acknowledged", [&] {
      return acknowledged_ >= goal || std::ranges::any_of(writers, [](const auto& writer) {
               return writer.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
             });
    });
  }

  // The earliest time, if there is no draft.
  std::filesystem::file_time_type SnapshotDraftTime() const {
    std::error_code ignored;
    return std::filesystem::last_write_time(server_.snapshot_path().concat(".tmp"), ignored);
  }

  int Below(std::uint64_t limit) { return static_cast<int>(random_() % limit); }

  std::mt19937_64 random_{1};
  bool rewrites_ = true;
  FootfallProcess server_;
  std::vector<CrashClient> clients_;
  std::string letters_;
  Contents ballast_;
  std::size_t start_count_ = 0;
  std::chrono::nanoseconds last_start_time_{};

  std::atomic<std::int64_t> acknowledged_ = 0;
  int kills_in_start_ = 0;
  int kills_in_rewrite_ = 0;
  int kills_in_save_ = 0;
};

TEST_F(CrashTest, NoAcknowledgedWriteIsLostAndNoTransactionIsHalfApplied) {
  const int seed = NumberFromEnvironment("FOOTFALL_CRASH_SEED", 1);
  const int kills = NumberFromEnvironment("FOOTFALL_CRASH_KILLS", 9);
  random_.seed(static_cast<std::uint64_t>(seed));
  Prepare(/*ballast_keys=*/200);
  for (int kill = 1; kill <= kills && !HasFailure(); ++kill) {
    WriteAndKill();
    ASSERT_EQ(Check(Restart()), absl::OkStatus()) << "seed " << seed << ", kill " << kill;
  }
  fmt::print(
      "Seed {}: {} acknowledged writes. {} kills under load, {} of them inside a rewrite and {} "
      "inside a save, and {} more during a start.\n",
      seed, acknowledged_.load(), kills, kills_in_rewrite_, kills_in_save_, kills_in_start_);
}

// The test above is only worth what it would notice.
class CrashCheckTest : public CrashTest {
 protected:
  CrashCheckTest() {
    rewrites_ = false;
    Prepare(/*ballast_keys=*/1);
  }

  // With enough writes that every client has made transfers and every shared key exists.
  void CrashOnceAllHaveWritten() {
    const auto has_written = [](const CrashClient& client) {
      return !client.history().transfers.empty() &&
             client.history().acknowledged_visitors.Count() > 0;
    };
    for (WriteAndKill(); !std::ranges::all_of(clients_, has_written); WriteAndKill()) {
      ASSERT_EQ(Check(Restart()), absl::OkStatus());
    }
  }
};

TEST_F(CrashCheckTest, NoticesALogThatLostItsEnd) {
  const std::filesystem::path log = ChangeFiles(server_).back();
  const std::uintmax_t size = std::filesystem::file_size(log);
  CrashOnceAllHaveWritten();
  std::filesystem::resize_file(log, size);
  EXPECT_THAT(Check(Restart()).ToString(), testing::HasSubstr("fit no prefix"));
}

TEST_F(CrashCheckTest, NoticesAnyKeyThatIsMissingOrChanged) {
  CrashOnceAllHaveWritten();
  const Contents found = Restart();
  ASSERT_EQ(Check(found), absl::OkStatus());
  const auto passes_after = [&](const std::function<void(Contents&)>& damage) {
    Contents damaged = found;
    damage(damaged);
    return Check(std::move(damaged)).ok();
  };
  for (const auto& entry : found) {
    const StoredKey& key = entry.first;
    EXPECT_FALSE(passes_after([&](Contents& c) { c.erase(key); })) << key.name;
    EXPECT_FALSE(passes_after([&](Contents& c) { c[key].bytes += '0'; })) << key.name;
  }
  EXPECT_FALSE(passes_after([](Contents& c) { c[{0, "a:moved"}].deadline_ms = 1; }));
  EXPECT_FALSE(passes_after([](Contents& c) { c[{1, "stranger"}] = {}; }));
  EXPECT_FALSE(passes_after([&](Contents& c) {
    // The same transfers in another order.
    std::string& journal = c[{0, "shared:journal"}].bytes;
    std::swap(journal[clients_[0].history().transfers.begin()->first - 1],
              journal[clients_[1].history().transfers.begin()->first - 1]);
    c[{0, "shared:copy"}].bytes = journal;
  }));
}

}  // namespace
}  // namespace footfall::test
