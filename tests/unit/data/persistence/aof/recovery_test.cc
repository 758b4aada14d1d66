// Which of a snapshot and a log beside it a start loads, and when it refuses to choose.
#include <cerrno>
#include <memory>
#include <mutex>
#include <random>
#include <string>
#include <vector>

#include "formats/rdb/writer.h"
#include "sketch/hll/redis_bytes.h"
#include "unit/data/persistence/aof/fixture.h"
#include "unit/formats/aof/logs.h"

namespace footfall::test {
namespace {

// The parameter is appendonly at the start that is put to the test.
class RecoveryTest : public LogTest, public testing::WithParamInterface<bool> {
 protected:
  static constexpr std::string_view kSnapshot = "d/dump.rdb";
  static constexpr std::string_view kBase = "d/appendonlydir/appendonly.aof.1.base.rdb";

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

  static std::string RdbTakenAt(std::int64_t second, std::initializer_list<rdb::Record> records) {
    io::StringSink file;
    rdb::Writer writer(file, /*compress=*/false);
    EXPECT_EQ(writer.WriteAux("ctime", std::to_string(second)), absl::OkStatus());
    for (const rdb::Record& record : records) EXPECT_EQ(writer.Write(record), absl::OkStatus());
    EXPECT_EQ(writer.Finish(), absl::OkStatus());
    return file.bytes();
  }

  // What Redis leaves: a log that was begun at second 50 and last written at second 100, and a
  // snapshot.
  void GivenRedisFiles(const std::string& commands, std::int64_t saved_second,
                       std::initializer_list<rdb::Record> saved) {
    server_.reset();
    disk_ = std::make_unique<SimulatedFileSystem>();
    disk_->Put(kManifest,
               "file appendonly.aof.1.base.rdb seq 1 type b\n"
               "file appendonly.aof.1.incr.aof seq 1 type i\n");
    disk_->Put(kBase, RdbTakenAt(50, {}));
    disk_->SetModificationTime(kBase, 50'000);
    disk_->Put(kFirstIncrement, commands + aof::Resp({"SET", "gone", "v", "PXAT", "1"}));
    disk_->SetModificationTime(kFirstIncrement, 100'000);
    disk_->Put(kSnapshot, RdbTakenAt(saved_second, saved));
  }

  // As cp -r does.
  void LoseTheTimes() {
    for (const std::string_view file : {kBase, kFirstIncrement, kSnapshot}) {
      disk_->SetModificationTime(file, 900'000);
    }
  }

  static std::string SetN(std::string_view value) { return aof::Resp({"SET", "n", value}); }

  // The bytes of the snapshots that have been set aside.
  std::vector<std::string> KeptSnapshots() {
    const std::vector<std::string> names = disk_->List("d").value();
    std::vector<std::string> kept;
    for (const std::string& name : names) {
      if (name.starts_with("dump.rdb.old-")) kept.push_back(disk_->Content("d/" + name));
    }
    return kept;
  }

  // Also checks that the log outlasts a save and a new log.
  void ExpectTheSnapshotWith(std::string_view n) {
    const std::string log = disk_->Content(kFirstIncrement);
    StartAgain();
    EXPECT_EQ(Run("GET n").text, n);
    EXPECT_EQ(Run("SAVE"), Ok());
    EXPECT_EQ(Run("CONFIG SET appendonly yes"), Ok());
    StartAgain();
    EXPECT_EQ(Run("GET n").text, n);
    EXPECT_EQ(disk_->Content("d/appendonlydir/old-1800000000/appendonly.aof.1.incr.aof"), log);
  }

  // Also checks that the snapshot outlasts a save.
  void ExpectTheLogWith(std::string_view n) {
    const std::string snapshot = disk_->Content(kSnapshot);
    StartAgain();
    StartAgain();
    EXPECT_EQ(Run("GET n").text, n);
    EXPECT_EQ(Run("SAVE"), Ok());
    EXPECT_THAT(KeptSnapshots(), testing::ElementsAre(snapshot));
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
  Run("INCR n");
  for (const char* name : {"dump.rdb", "other name.rdb", "dump.rdb"}) {
    settings_.dbfilename = name;
    StartAgain();
    EXPECT_EQ(Run("GET n"), Bulk("4"));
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
  GivenRedisFiles(SetN("1"), 101, {{0, "n", "1"}});
  StartAgain();
  EXPECT_THAT(KeptSnapshots(), testing::IsEmpty());
  EXPECT_EQ(Run("GET n"), Bulk("1"));
  EXPECT_EQ(Run("CONFIG SET appendonly yes"), Ok());
  disk_->Put(kSnapshot, aof::Rdb());
  ExpectRefusal();
}

TEST_P(RecoveryTest, ALogThatWentOnAfterItsSnapshotIsLoaded) {
  for (const std::string& later :
       {SetN("2"), aof::Resp({"DECRBY", "n", "3"}), aof::Resp({"FLUSHALL"}) + SetN("2")}) {
    GivenRedisFiles(SetN("5") + later, 99, {{0, "n", "5"}});
    LoseTheTimes();
    ExpectTheLogWith("2");
  }
}

TEST_P(RecoveryTest, SoIsOneThatWasRewrittenAfterIt) {
  GivenRedisFiles(SetN("2"), 49, {{0, "n", "5"}});
  LoseTheTimes();
  ExpectTheLogWith("2");
}

TEST_P(RecoveryTest, OrInTheSameSecondIfItHasGrown) {
  GivenRedisFiles(SetN("2"), 50, {{0, "n", "1"}});
  ExpectTheLogWith("2");
}

TEST_P(RecoveryTest, ASnapshotThatWasTakenAfterTheLogEndedIsLoaded) {
  GivenRedisFiles(SetN("old") + aof::Resp({"SET", "deleted", "v"}), 101, {{0, "n", "new"}});
  ExpectTheSnapshotWith("new");
  EXPECT_EQ(Run("DBSIZE"), Integer(1));
}

TEST_P(RecoveryTest, EvenIfItsOnlyNewsIsADeadline) {
  GivenRedisFiles(aof::Resp({"SET", "n", "1", "PXAT", "4000000000000"}), 101,
                  {{0, "n", "1", 5'000'000'000'000}});
  ExpectTheSnapshotWith("1");
  EXPECT_EQ(Run("EXPIRETIME n"), Integer(5'000'000'000));
}

TEST_P(RecoveryTest, OrTheLogHasOtherTypes) {
  for (const bool skips : {false, true}) {
    settings_.skip_unsupported_types = skips;
    GivenRedisFiles(SetN("1") + aof::Resp({"HSET", "h", "f", "v"}), 101, {{0, "n", "2"}});
    ExpectTheSnapshotWith("2");
  }
}

TEST_P(RecoveryTest, ACopyOfItIsKnownByWhatHasGrown) {
  hll::Sketch sketch;
  for (const char* visitor : {"ann", "bob"}) sketch.Raise(hll::Hash(visitor), 3000);
  GivenRedisFiles(SetN("1") + aof::Resp({"PFADD", "uv", "ann"}), 101,
                  {{0, "n", "2"}, {0, "uv", hll::Encode(sketch)}, {0, "new", "v"}});
  LoseTheTimes();
  ExpectTheSnapshotWith("2");
}

TEST_P(RecoveryTest, WhereEachHasItsOwnChangesOnlyTheLogBeingOffDecides) {
  GivenRedisFiles(SetN("logged"), 101, {{0, "n", "saved"}});
  LoseTheTimes();
  GetParam() ? ExpectRefusal() : ExpectTheSnapshotWith("saved");
}

TEST_P(RecoveryTest, ALaterSnapshotOfAnEarlierStateStopsTheStart) {
  GivenRedisFiles(SetN("1") + SetN("2"), 101, {{0, "n", "1"}});
  ExpectRefusal();
}

TEST_P(RecoveryTest, ASnapshotThatAnotherProgramSavedAgainStopsNoStart) {
  CountPastABackup();
  disk_->Put(kSnapshot, RdbTakenAt(101, {{0, "n", "3"}}));
  StartAgain();
  EXPECT_EQ(Run("INCR n"), Integer(4));
  EXPECT_EQ(Run("SAVE"), Ok());
  StartAgain();
  EXPECT_EQ(Run("GET n"), Bulk("4"));
}

INSTANTIATE_TEST_SUITE_P(Log, RecoveryTest, testing::Bool(),
                         [](const auto& each) { return each.param ? "On" : "Off"; });

}  // namespace
}  // namespace footfall::test
