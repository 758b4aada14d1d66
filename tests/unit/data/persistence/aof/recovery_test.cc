// Which of a snapshot and a log beside it a start loads, and when it refuses to choose.
#include <cerrno>
#include <memory>
#include <mutex>
#include <random>
#include <string>
#include <vector>

#include "formats/rdb/writer.h"
#include "unit/data/persistence/aof/fixture.h"
#include "unit/formats/aof/logs.h"

namespace footfall::test {
namespace {

// The parameter is appendonly at the start that is put to the test.
class RecoveryTest : public LogTest, public testing::WithParamInterface<bool> {
 protected:
  static constexpr std::string_view kSnapshot = "d/dump.rdb";

  void StartAgain() {
    settings_.appendonly = GetParam();
    Start();
  }

  void ExpectRefusal() {
    settings_.appendonly = GetParam();
    EXPECT_THAT(StartError(),
                testing::EndsWith("To keep the snapshot's data, move d/appendonlydir away. To keep "
                                  "the log's, move d/dump.rdb away"));
  }

  // Leaves 1 in the backup, 2 in the snapshot and 3 in the log.
  std::string CountPastABackup() {
    Start();
    Run("INCR n");
    Run("SAVE");
    std::string backup = disk_->Content(kSnapshot);
    Run("INCR n");
    Run("SAVE");
    Run("INCR n");
    return backup;
  }

  // Runs the command, and then starts from what a crash or a power loss would have left at each of
  // its steps. Gives each start's value of n.
  std::vector<std::string> CountsAfterCrashesIn(std::string_view command) {
    std::mutex mutex;
    std::mt19937_64 random(1);
    std::vector<std::unique_ptr<SimulatedFileSystem>> disks;
    disk_->set_hook([&](const SimulatedFileSystem::Step&) {
      const std::lock_guard lock(mutex);
      disks.push_back(disk_->AfterCrash());
      disks.push_back(disk_->AfterPowerLoss(random));
      return absl::OkStatus();
    });
    EXPECT_EQ(Run(command), Ok());
    disk_->set_hook(nullptr);
    server_.reset();

    std::vector<std::string> counts;
    for (auto& disk : disks) {
      disk_ = std::move(disk);
      StartAgain();
      counts.push_back(Run("GET n").text);
      // The next start must not be refused either, nor have another answer.
      EXPECT_EQ(Run("SET later v"), Ok());
      EXPECT_EQ(Run("CONFIG SET appendonly yes"), Ok());
      StartAgain();
      EXPECT_EQ(Run("MGET n later"), Array({Bulk(counts.back()), Bulk("v")}));
      server_.reset();
    }
    return counts;
  }

  // What Redis leaves: a log that sets n and was last written at second 100, and a snapshot.
  void GivenRedisFiles(std::string_view logged, std::string_view saved, std::int64_t saved_second) {
    disk_->Put(kManifest, "file appendonly.aof.1.incr.aof seq 1 type i\n");
    disk_->Put(kFirstIncrement,
               aof::Resp({"SET", "n", logged}) + aof::Resp({"SET", "gone", "v", "PXAT", "1"}));
    disk_->SetModificationTime(kFirstIncrement, 100'000);
    io::StringSink file;
    rdb::Writer writer(file, /*compress=*/false);
    ASSERT_EQ(writer.WriteAux("ctime", std::to_string(saved_second)), absl::OkStatus());
    ASSERT_EQ(writer.Write({0, "n", saved}), absl::OkStatus());
    ASSERT_EQ(writer.Finish(), absl::OkStatus());
    disk_->Put(kSnapshot, file.bytes());
    disk_->SetModificationTime(kSnapshot, saved_second * 1000 + 500);
  }
};

TEST_P(RecoveryTest, ABackupBesideTheLogStopsTheStartUntilTheLogIsMoved) {
  const std::string backup = CountPastABackup();
  disk_->Put(kSnapshot, backup);
  ExpectRefusal();
  ASSERT_EQ(disk_->Rename("d/appendonlydir", "d/kept"), absl::OkStatus());
  StartAgain();
  EXPECT_EQ(Run("GET n"), Bulk("1"));
}

TEST_P(RecoveryTest, OrUntilTheBackupIsMoved) {
  const std::string backup = CountPastABackup();
  disk_->Put(kSnapshot, backup);
  ExpectRefusal();
  ASSERT_EQ(disk_->Rename(kSnapshot, "d/kept"), absl::OkStatus());
  StartAgain();
  EXPECT_EQ(Run("GET n"), Bulk("3"));
}

TEST_P(RecoveryTest, ASnapshotBesideALogThatNeverHadOneStopsTheStart) {
  Start();
  disk_->Put(kSnapshot, aof::Rdb());
  ExpectRefusal();
}

TEST_P(RecoveryTest, NoStartLacksTheChangesThatOnlyTheLogHas) {
  CountPastABackup();
  StartAgain();
  EXPECT_EQ(Run("INCR n"), Integer(4));
  EXPECT_EQ(Run("SAVE"), Ok());
  settings_.appendonly = true;
  Start();
  EXPECT_EQ(Run("GET n"), Bulk("4"));
}

TEST_P(RecoveryTest, AScriptThatIsSavedWithTheLogOffIsKept) {
  CountPastABackup();
  Run("CONFIG SET appendonly no");
  const std::string sha = Run("SCRIPT LOAD 'return 1'").text;
  Run("SAVE");
  StartAgain();
  EXPECT_EQ(Run("SCRIPT EXISTS " + sha), Array({Integer(1)}));
}

TEST_P(RecoveryTest, EachNameKeepsItsOwnSnapshot) {
  CountPastABackup();
  server_->Configure("dbfilename", "other name.rdb");
  Run("SAVE");
  for (const char* name : {"dump.rdb", "other name.rdb", "dump.rdb"}) {
    settings_.dbfilename = name;
    StartAgain();
    EXPECT_EQ(Run("GET n"), Bulk("3"));
  }
  disk_->Put(kSnapshot, disk_->Content("d/other name.rdb"));
  ExpectRefusal();
}

TEST_P(RecoveryTest, ASnapshotStillBelongsAfterAFullSync) {
  const std::string backup = CountPastABackup();
  persistence::Persistence& persistence = server_->services().persistence;
  ASSERT_TRUE(persistence.rewriter().WithAofOff(
      [&] { EXPECT_EQ(persistence.SaveInstead(), absl::OkStatus()); }));
  AwaitRewrite(*server_);
  EXPECT_EQ(Run("INCR n"), Integer(4));
  StartAgain();
  EXPECT_EQ(Run("GET n"), Bulk("4"));
  disk_->Put(kSnapshot, backup);
  ExpectRefusal();
}

TEST_P(RecoveryTest, ACrashInASaveLosesNothingAndStopsNoStart) {
  settings_.appendfsync = config::SyncPolicy::kAlways;
  CountPastABackup();
  EXPECT_THAT(CountsAfterCrashesIn("SAVE"), testing::Each("3"));
}

TEST_P(RecoveryTest, ACrashInASaveWithTheLogOffLeavesTheLogOrTheNewSnapshot) {
  CountPastABackup();
  Run("CONFIG SET appendonly no");
  Run("INCR n");
  const std::vector<std::string> counts = CountsAfterCrashesIn("SAVE");
  EXPECT_THAT(counts, testing::Each(testing::AnyOf("3", "4")));
  EXPECT_EQ(counts.back(), "4");
}

TEST_P(RecoveryTest, ACrashInTurningTheLogOnKeepsWhatTheOldLogHad) {
  settings_.appendfsync = config::SyncPolicy::kAlways;
  CountPastABackup();
  settings_.appendonly = false;
  Start();
  EXPECT_THAT(CountsAfterCrashesIn("CONFIG SET appendonly yes"), testing::Each("3"));
}

TEST_P(RecoveryTest, ASaveWithTheLogOffCountsThoughTheLogCannotBeRetired) {
  CountPastABackup();
  Run("CONFIG SET appendonly no");
  Run("INCR n");
  disk_->set_hook([](const SimulatedFileSystem::Step& step) {
    return step.path.extension() == ".outdated" ? SystemError(EIO, "d") : absl::OkStatus();
  });
  EXPECT_EQ(Run("SAVE"), Ok());
  StartAgain();
  EXPECT_EQ(Run("GET n"), Bulk("4"));
}

TEST_P(RecoveryTest, ALogOnAFullDiskStopsNeitherASaveNorTheNextStart) {
  CountPastABackup();
  disk_->set_hook([](const SimulatedFileSystem::Step& step) {
    const bool fails = step.action == "write" && step.path.parent_path() == "d/appendonlydir";
    return fails ? SystemError(ENOSPC, "d") : absl::OkStatus();
  });
  EXPECT_EQ(Run("SAVE"), Ok());
  StartAgain();
  EXPECT_EQ(Run("GET n"), Bulk("3"));
}

TEST_P(RecoveryTest, WhatRedisLeftAsItStoppedOpensAndIsGuardedFromThenOn) {
  GivenRedisFiles("1", "1", 101);
  StartAgain();
  EXPECT_EQ(Run("GET n"), Bulk("1"));
  EXPECT_EQ(Run("CONFIG SET appendonly yes"), Ok());
  disk_->Put(kSnapshot, aof::Rdb());
  ExpectRefusal();
}

TEST_P(RecoveryTest, ALogOfRedisThatIsNewerThanItsSnapshotIsNeverPassedOver) {
  GivenRedisFiles("2", "1", 99);
  disk_->SetModificationTime(kSnapshot, 200'000);  // As a copy would leave it.
  if (!GetParam()) return ExpectRefusal();
  StartAgain();
  EXPECT_EQ(Run("GET n"), Bulk("2"));
}

TEST_P(RecoveryTest, NorIsASnapshotOfRedisThatIsNewerThanItsLog) {
  GivenRedisFiles("1", "2", 101);
  if (GetParam()) return ExpectRefusal();
  StartAgain();
  EXPECT_EQ(Run("GET n"), Bulk("2"));
}

INSTANTIATE_TEST_SUITE_P(Log, RecoveryTest, testing::Bool(),
                         [](const auto& each) { return each.param ? "On" : "Off"; });

}  // namespace
}  // namespace footfall::test
