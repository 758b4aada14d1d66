// One story of writes, rewrites, saves and restarts, told again for each step of the disk that
// could fail, with power losses along the way.
#include <algorithm>
#include <atomic>
#include <cerrno>
#include <condition_variable>
#include <future>
#include <mutex>
#include <random>
#include <sstream>
#include <thread>

#include "formats/aof/frame.h"
#include "tools/check/check.h"
#include "unit/data/persistence/aof/fixture.h"

namespace footfall::test {
namespace {

using config::SyncPolicy;

constexpr auto kTimeBetweenWrites = 700ms;
constexpr std::int64_t kEverySecondRiskMs = 2000;

// Lower-case lines are directions. Every other line but SAVE and BGREWRITEAOF changes the data.
constexpr std::string_view kStory[] = {
    "PFADD uv ann",
    "INCR views",
    "EVAL \"redis.call('incr', 'a') redis.call('incr', 'b')\" 0",
    "SCRIPT LOAD 'return 1'",
    "BGREWRITEAOF",
    "INCR views",
    "RENAME uv week",
    "await rewrite",
    "APPEND trail x",
    "SAVE",
    "INCR views",
    "crash",
    "EVAL \"redis.call('incr', 'a') redis.call('incr', 'b')\" 0",
    "PFADD uv bob",
    "INCR views",
    "APPEND trail y",
    "BGREWRITEAOF",
    "await rewrite",
    "INCR views",
    "turn off and on",
    "INCR views",
};

// The `index`th step with that action fails, and so do the next `repeats`.
struct Fault {
  std::string action;
  int index = 0;
  int repeats = 0;
};

absl::Status Repair(SimulatedFileSystem& disk) {
  std::ostringstream summary;
  return cli::Check(disk, "d", /*repair=*/true, summary);
}

class FaultStory {
 public:
  FaultStory(SyncPolicy policy, Fault fault, int steps_per_power_loss)
      : settings_{.dir = "d", .save = {}, .appendonly = true, .appendfsync = policy},
        fault_(std::move(fault)),
        steps_per_power_loss_(steps_per_power_loss),
        random_(fault_.index) {
    disk_->Put("d/other", "");
  }

  // False if the story has too few steps for the fault.
  bool TellAndCheck() {
    Start();
    for (const std::string_view line : kStory) Follow(line);
    ExpectWritesToResume();
    disk_->set_hook(nullptr);
    LosePower();
    server_.reset();
    for (const Outage& outage : outages_) Check(outage);
    return matching_steps_ > fault_.index;
  }

 private:
  struct Outage {
    std::unique_ptr<SimulatedFileSystem> disk;
    std::size_t oldest_allowed;  // Of the states.
  };
  struct Answer {
    std::size_t state;
    std::int64_t time_ms;
  };

  // A start may meet the fault, and must then leave the files fit for the next.
  void Start() {
    absl::Status status;
    for (int tries = 0; tries <= fault_.repeats + 1 && (tries == 0 || !status.ok()); ++tries) {
      disk_->set_hook(nullptr);
      std::unique_ptr<SimulatedFileSystem> left = disk_->AfterCrash();
      server_.reset();
      disk_ = std::move(left);
      disk_->set_hook(std::bind_front(&FaultStory::OnStep, this));
      status = server_.emplace(settings_, *disk_, clock_).Load();
    }
    ASSERT_EQ(status, absl::OkStatus());
    client_ = &server_->Connect();
    // Under every policy, the death of the process loses nothing that was answered.
    ExpectState(ContentsOf(*server_), answers_.back().state);
    Record(/*answered=*/true);
  }

  void Follow(std::string_view line) {
    if (line == "crash") return Start();
    if (line == "turn off and on") return TurnOffAndOn();
    if (line == "await rewrite") {
      base_may_start_ = true;
      return AwaitRewrite(*server_);
    }
    clock_.Advance(kTimeBetweenWrites);
    if (line == "BGREWRITEAOF") base_may_start_ = false;
    // A script is accepted even by a log that is failing.
    const bool counts = !line.starts_with("SCRIPT") && line != "SAVE" && line != "BGREWRITEAOF";
    Record(client_->Run(line).type != '-' && counts);
    if (line == "BGREWRITEAOF") std::this_thread::sleep_for(1ms);
    server_->services().persistence.rewriter().CheckNeed();
  }

  // Nothing is promised for the write in between until the log is on again.
  void TurnOffAndOn() {
    ExpectWritesToResume();
    client_->Run("CONFIG SET appendonly no");
    client_->Run("INCR views");
    Record(/*answered=*/false);
    client_->Run("SAVE");
    while (client_->Run("CONFIG SET appendonly yes") != Ok()) {
    }
    Record(/*answered=*/true);
  }

  void ExpectWritesToResume() {
    while (client_->Run("INCR views").type == '-') {
      Record(/*answered=*/false);
      clock_.Advance(1s);
      server_->services().persistence.rewriter().CheckNeed();
      std::this_thread::sleep_for(2ms);
    }
    Record(/*answered=*/true);
  }

  void Record(bool answered) {
    states_.push_back(ContentsOf(*server_));
    const std::lock_guard lock(mutex_);
    if (answered) answers_.push_back({states_.size() - 1, clock_.NowMillis()});
  }

  absl::Status OnStep(const SimulatedFileSystem::Step& step) {
    // Lets the next writes overtake the rewrite, unless they are waiting for it.
    const bool starts_base =
        step.action == "create" && step.path.native().ends_with("base.rdb.tmp");
    for (int waits = 0; starts_base && !base_may_start_ && waits < 20; ++waits) {
      std::this_thread::sleep_for(1ms);
    }
    if (matching_steps_ >= fault_.index && ++steps_ % steps_per_power_loss_ == 0) LosePower();
    if (step.action != fault_.action) return absl::OkStatus();
    const int index = matching_steps_++;
    const bool fails = index >= fault_.index && index <= fault_.index + fault_.repeats;
    return fails ? SystemError(EIO, step.path.string()) : absl::OkStatus();
  }

  void LosePower() {
    const std::lock_guard lock(mutex_);
    const std::int64_t risk_ms = settings_.appendfsync == SyncPolicy::kAlways ? 0
                                 : settings_.appendfsync == SyncPolicy::kEverySecond
                                     ? kEverySecondRiskMs
                                     : INT32_MAX;
    std::size_t oldest_allowed = 0;
    for (const Answer& answer : answers_) {
      if (answer.time_ms <= answers_.back().time_ms - risk_ms) oldest_allowed = answer.state;
    }
    outages_.push_back({disk_->AfterPowerLoss(), oldest_allowed});
    outages_.push_back({disk_->AfterPowerLoss(random_), oldest_allowed});
  }

  void Check(const Outage& outage) {
    std::optional<TestServer> survivor(std::in_place, settings_, *outage.disk, clock_);
    absl::Status status = survivor->Load();
    std::size_t oldest_allowed = outage.oldest_allowed;
    if (absl::IsDataLoss(status) && MayLeaveAHole()) {
      survivor.reset();
      ASSERT_EQ(Repair(*outage.disk), absl::OkStatus());
      status = survivor.emplace(settings_, *outage.disk, clock_).Load();
      oldest_allowed = 0;
    }
    ASSERT_EQ(status, absl::OkStatus());
    ExpectState(ContentsOf(*survivor), oldest_allowed);
  }

  // A sync in the background can fail just before a write or a crash, and be noted only after it.
  bool MayLeaveAHole() const {
    return settings_.appendfsync == SyncPolicy::kEverySecond && fault_.action == "sync";
  }

  // The data must be as it was between two commands, so no script is half applied.
  void ExpectState(const Contents& found, std::size_t oldest_allowed) {
    EXPECT_THAT(std::span(states_).subspan(oldest_allowed), testing::Contains(found));
  }

  const config::Settings settings_;
  const Fault fault_;
  const int steps_per_power_loss_;
  FakeClock clock_;
  std::vector<Contents> states_ = {{}};
  std::atomic<int> steps_ = 0;
  std::atomic<int> matching_steps_ = 0;
  std::atomic<bool> base_may_start_ = true;

  std::mutex mutex_;
  std::mt19937_64 random_;
  std::vector<Answer> answers_ = {{0, 0}};
  std::vector<Outage> outages_;

  std::unique_ptr<SimulatedFileSystem> disk_ = std::make_unique<SimulatedFileSystem>();
  std::optional<TestServer> server_;
  TestClient* client_ = nullptr;
};

class LogFaultsTest : public LogTest, public testing::WithParamInterface<SyncPolicy> {
 protected:
  void FailEachInTurn(const std::string& action, int repeats = 0) {
    constexpr int kStepsPerPowerLoss = 12;
    int index = 0;
    for (; !HasFailure(); index += kThinning) {
      SCOPED_TRACE(fmt::format("{} number {}", action, index));
      if (!FaultStory(GetParam(), {action, index, repeats}, kStepsPerPowerLoss).TellAndCheck())
        break;
    }
    EXPECT_GE(index, 4);
  }
};

TEST_P(LogFaultsTest, PowerIsLostAtEachStep) { FaultStory(GetParam(), {}, 1).TellAndCheck(); }
TEST_P(LogFaultsTest, EachWriteFails) { FailEachInTurn("write", /*repeats=*/1); }
TEST_P(LogFaultsTest, EachSyncFails) { FailEachInTurn("sync"); }
TEST_P(LogFaultsTest, EachSyncOfADirectoryFails) { FailEachInTurn("sync directory"); }
TEST_P(LogFaultsTest, EachRenameFails) { FailEachInTurn("rename"); }
TEST_P(LogFaultsTest, EachRemovalFails) { FailEachInTurn("remove"); }
TEST_P(LogFaultsTest, EachCreationFails) { FailEachInTurn("create"); }

INSTANTIATE_TEST_SUITE_P(Policy, LogFaultsTest,
                         testing::Values(SyncPolicy::kAlways, SyncPolicy::kEverySecond),
                         [](const auto& each) {
                           return each.index == 0 ? "Always" : "EverySecond";
                         });

using EverySecondTest = LogTest;

TEST_F(EverySecondTest, TheLastWriteIsSyncedThoughNoOtherFollows) {
  Start();
  Run("SET k v");
  EXPECT_EQ(disk_->AfterPowerLoss()->Content(kFirstIncrement), aof::OpeningFrame());
  clock_.Jump(-1s);  // By the wall clock, no time will seem to have passed.
  clock_.Advance(1s);
  while (disk_->AfterPowerLoss()->Content(kFirstIncrement) == aof::OpeningFrame())
    std::this_thread::sleep_for(5ms);
}

TEST_F(EverySecondTest, AHoleFromAFailedSyncThatWasNeverNotedStopsTheStartAndCanBeRepaired) {
  Start();
  Run("SET before 1");
  Start();

  std::promise<std::unique_ptr<SimulatedFileSystem>> crashed;
  std::atomic<bool> has_crashed = false;
  disk_->set_hook([&](const SimulatedFileSystem::Step& step) {
    if (step.action == "create" && !has_crashed.exchange(true)) {
      crashed.set_value(disk_->AfterCrash());
    }
    return step.action == "sync" ? SystemError(EIO, step.path.string()) : absl::OkStatus();
  });
  Run("SET dropped 1");
  clock_.Advance(1s);
  std::unique_ptr<SimulatedFileSystem> left = crashed.get_future().get();
  server_.reset();
  disk_ = std::move(left);

  settings_.appendfsync = SyncPolicy::kAlways;
  Start();
  EXPECT_EQ(Run("SET after 1"), Ok());
  left = disk_->AfterPowerLoss();
  server_.reset();
  disk_ = std::move(left);

  EXPECT_THAT(StartError(), testing::HasSubstr("see footfall check --repair"));
  server_.reset();
  ASSERT_EQ(Repair(*disk_), absl::OkStatus());
  Start();
  EXPECT_EQ(Run("KEYS *"), Array({Bulk("before")}));
}

TEST_F(EverySecondTest, WritesGoOnDuringASyncButNotForOverTwoSeconds) {
  Start();
  std::atomic<bool> stalled = true;
  disk_->set_hook([&](const SimulatedFileSystem::Step& step) {
    if (step.action == "sync") stalled.wait(true);
    return absl::OkStatus();
  });
  for (int i = 1; i <= 4; ++i) {
    EXPECT_EQ(Run("INCR views"), Integer(i));
    clock_.Advance(500ms);
  }
  client_->Execute(Split("INCR views"));
  persistence::Persistence& persistence = server_->services().persistence;
  EXPECT_FALSE(persistence.aof().Commit(persistence.changes().end(), SyncPolicy::kEverySecond));
  EXPECT_EQ(server_->Connect().Run("GET views"), Bulk("5"));

  stalled = false;
  stalled.notify_all();
  EXPECT_EQ(client_->Receive(), std::vector{Integer(5)});
  server_.reset();
}

}  // namespace
}  // namespace footfall::test
