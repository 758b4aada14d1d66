// Starting from the log's files, switching the log on and off, and rewriting it.
#include <atomic>
#include <cerrno>
#include <thread>

#include "unit/data/persistence/aof/fixture.h"

namespace footfall::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class LogFilesTest : public LogTest {
 protected:
  static std::string Commands(std::initializer_list<std::string_view> lines) {
    resp::Writer out;
    for (const std::string_view line : lines) out.Strings(Split(line));
    return std::string(out.buffer().view());
  }
  void GivenRedisLog(std::initializer_list<std::string_view> lines) {
    disk_->Put(kManifest, "file appendonly.aof.1.incr.aof seq 1 type i\n");
    disk_->Put(kFirstIncrement, Commands(lines));
  }
  std::vector<std::string> Names(const std::string& directory) {
    return disk_->List(directory).value();
  }
  void FailSteps(const std::string& action) {
    disk_->set_hook([action](const SimulatedFileSystem::Step& step) {
      return step.action == action ? SystemError(ENOSPC, "d/file") : absl::OkStatus();
    });
  }
};

TEST_F(LogFilesTest, TheFirstLogBeginsWithTheSnapshotsData) {
  settings_.appendonly = false;
  Start();
  Run("PFADD uv ann");
  const std::string sha = Run("SCRIPT LOAD 'return 1'").text;
  EXPECT_EQ(Run("SAVE"), Ok());
  settings_.appendonly = true;
  Start();
  ASSERT_TRUE(disk_->Remove("d/dump.rdb").ok());
  Start();
  EXPECT_EQ(Run("PFCOUNT uv"), Integer(1));
  EXPECT_EQ(Run("SCRIPT EXISTS " + sha), Array({Integer(1)}));
}

TEST_F(LogFilesTest, ASnapshotTakenWithTheLogOffOutdatesIt) {
  Start();
  Run("SET k logged");
  EXPECT_EQ(Run("CONFIG SET appendonly no"), Ok());
  Run("SET k saved");
  Start();
  EXPECT_EQ(Run("GET k"), Bulk("logged"));

  Run("CONFIG SET appendonly no");
  Run("SET k saved");
  Run("SAVE");
  Start();
  EXPECT_EQ(Run("GET k"), Bulk("saved"));
  EXPECT_THAT(Names("d/appendonlydir/old-1800000000"), Contains("appendonly.aof.manifest"));
}

TEST_F(LogFilesTest, RewritesAndSavesWithTheLogOffLeaveOneCopy) {
  settings_.appendonly = false;
  Start();
  for (int round = 0; round < 3; ++round) {
    Run("INCR n");
    Run("SAVE");
    Rewrite();
  }
  EXPECT_THAT(Names("d/appendonlydir"),
              ElementsAre("appendonly.aof.3.base.rdb", "appendonly.aof.manifest",
                          "appendonly.aof.snapshots"));
}

TEST_F(LogFilesTest, TheLogsNameMayBeThatOfItsDirectoryOrOfTheSnapshot) {
  settings_.appendfilename = settings_.appenddirname = "aof";
  Start();
  Run("INCR n");
  Start();
  EXPECT_EQ(Run("INCR n"), Integer(2));

  settings_.appendonly = false;
  settings_.appendfilename = settings_.dbfilename = "both";
  Start();
  Run("SET k v");
  Run("SAVE");
  Start();
  EXPECT_EQ(Run("GET k"), Bulk("v"));
}

TEST_F(LogFilesTest, ASaveThatATransactionAsksForHasAllOfIt) {
  settings_.appendonly = false;
  Start();
  for (const char* line : {"MULTI", "SET a 1", "BGSAVE", "SET b 1"}) Run(line);
  EXPECT_EQ(Run("EXEC"), Array({Ok(), Simple("Background saving scheduled"), Ok()}));
  while (Info("rdb_saves") == "0") std::this_thread::yield();
  Start();
  EXPECT_EQ(Run("EXISTS a b"), Integer(2));
}

TEST_F(LogFilesTest, ALowerLimitOnStringsDoesNotStopTheReplay) {
  Start();
  Run("SETRANGE k 1999999 x");
  settings_.proto_max_bulk_len = config::kMebibyte;
  Start();
  EXPECT_EQ(Run("STRLEN k"), Integer(2'000'000));
}

TEST_F(LogFilesTest, ALogThatWasNotLoadedIsNeverOverwritten) {
  settings_.appendonly = false;
  Start();
  GivenRedisLog({"SET k precious"});
  EXPECT_EQ(Run("CONFIG SET appendonly yes"), Ok());
  EXPECT_THAT(disk_->Content("d/appendonlydir/old-1800000000/appendonly.aof.1.incr.aof"),
              HasSubstr("precious"));
}

TEST_F(LogFilesTest, ALogIsMovedAsideWithAllThatItLists) {
  settings_.appendonly = false;
  Start();
  disk_->Put(kManifest, "file appendonly.aof seq 1 type b\n");
  disk_->Put("d/appendonlydir/appendonly.aof", Commands({"SET k v"}));
  Rewrite();
  EXPECT_THAT(Names("d/appendonlydir/old-1800000000"),
              ElementsAre("appendonly.aof", "appendonly.aof.manifest"));
}

TEST_F(LogFilesTest, ALogThatFailsToStartIsReportedAndTriedAgain) {
  settings_.appendonly = false;
  Start();
  FailSteps("write");
  EXPECT_THAT(Run("CONFIG SET appendonly yes").text,
              AllOf(StartsWith("ERR The log is not on"), HasSubstr("No space left")));
  EXPECT_EQ(Info("aof_last_bgrewrite_status"), "err");
  EXPECT_EQ(Info("aof_last_write_status"), "err");
  EXPECT_EQ(Run("SET k v"), Ok());
  disk_->set_hook(nullptr);
  clock_.Jump(-1h);  // Setting the clock neither hastens the retry nor delays it.
  Tend();
  EXPECT_EQ(Info("aof_last_write_status"), "err");
  clock_.Advance(1s);
  Tend();
  settings_.appendonly = true;
  Start();
  EXPECT_EQ(Run("GET k"), Bulk("v"));
}

TEST_F(LogFilesTest, ARewriteLeavesOneBaseAndOneIncrement) {
  Start();
  for (int i = 0; i < 100; ++i) Run("INCR views");
  Rewrite();
  Run("INCR views");
  EXPECT_THAT(Names("d/appendonlydir"),
              ElementsAre("appendonly.aof.2.base.rdb", "appendonly.aof.2.incr.aof",
                          "appendonly.aof.manifest", "appendonly.aof.snapshots"));
  const std::size_t base = disk_->Content("d/appendonlydir/appendonly.aof.2.base.rdb").size();
  const std::size_t rest = disk_->Content("d/appendonlydir/appendonly.aof.2.incr.aof").size();
  for (int run = 0; run < 2; ++run) {
    EXPECT_EQ(Info("aof_base_size"), std::to_string(base));
    EXPECT_EQ(Info("aof_current_size"), std::to_string(base + rest));
    Start();
  }
  EXPECT_EQ(Run("GET views"), Bulk("101"));
}

TEST_F(LogFilesTest, ARewriteWithTheLogOffWritesABaseThatALaterStartLoads) {
  settings_.appendonly = false;
  Start();
  Run("SET k v");
  Rewrite();
  settings_.appendonly = true;
  Start();
  Run("APPEND k w");
  Start();
  EXPECT_EQ(Run("GET k"), Bulk("vw"));
}

TEST_F(LogFilesTest, AnAutomaticRewriteNeedsBothGrowthAndSize) {
  settings_.rdbcompression = false;
  settings_.auto_aof_rewrite_min_size = 1000;
  Start();
  const auto rewrites_after = [&](std::size_t value_bytes) {
    Run("SET k " + std::string(value_bytes, 'x'));
    Tend();
    return std::stoi(Info("aof_rewrites")) - 1;  // One started the log.
  };
  EXPECT_EQ(rewrites_after(500), 0);
  EXPECT_EQ(rewrites_after(3000), 1);
  EXPECT_EQ(rewrites_after(2000), 1);
  EXPECT_EQ(rewrites_after(2000), 2);
  Run("CONFIG SET auto-aof-rewrite-percentage 0");
  EXPECT_EQ(rewrites_after(9000), 2);
}

TEST_F(LogFilesTest, SavesAndRewritesTakeTurns) {
  Start();
  std::atomic<bool> stalled = true;
  disk_->set_hook([&](const SimulatedFileSystem::Step& step) {
    if (step.path.native().ends_with(".rdb.tmp")) stalled.wait(true);
    return absl::OkStatus();
  });
  Run("BGSAVE");
  EXPECT_EQ(Run("BGREWRITEAOF"), Simple("Background append only file rewriting scheduled"));
  EXPECT_EQ(Info("aof_rewrite_scheduled"), "1");
  stalled = false;
  stalled.notify_all();
  AwaitRewrite(*server_);
  EXPECT_EQ(Info("aof_rewrites"), "2");
  disk_->set_hook(nullptr);
  server_.reset();
}

TEST_F(LogFilesTest, TurningOffWaitsForNoSaveAndCancelsAStartThatDoes) {
  Start();
  std::atomic<bool> stalled = true;
  disk_->set_hook([&](const SimulatedFileSystem::Step& step) {
    if (step.path.filename() == "dump.rdb.tmp") stalled.wait(true);
    return absl::OkStatus();
  });
  persistence::Persistence& persistence = server_->services().persistence;
  EXPECT_EQ(Run("BGSAVE"), Simple("Background saving started"));
  EXPECT_EQ(Run("CONFIG SET appendonly no"), Ok());
  EXPECT_FALSE(persistence.aof().on());

  TestClient& starter = server_->Connect();
  starter.Execute(Split("CONFIG SET appendonly yes"));
  EXPECT_TRUE(persistence.rewriter().WithAofOff([] {}));
  EXPECT_THAT(starter.Receive().at(0).text, HasSubstr("it was cancelled"));
  EXPECT_EQ(Info("rdb_bgsave_in_progress"), "1");

  stalled = false;
  stalled.notify_all();
  AwaitRewrite(*server_);
  EXPECT_TRUE(persistence.aof().on());
  server_.reset();
}

TEST_F(LogFilesTest, AStopEndsTheWaitForTheAofToBeOff) {
  Start();
  persistence::Persistence& persistence = server_->services().persistence;
  persistence.Stop();
  EXPECT_FALSE(persistence.rewriter().WithAofOff([] { ADD_FAILURE(); }));
}

TEST_F(LogFilesTest, AFullDiskRefusesWritesButNotReads) {
  Start();
  Run("PFADD uv ann");
  FailSteps("write");
  const std::string error = "MISCONF Errors writing to the AOF file: No space left on device";
  EXPECT_EQ(Run("PFADD uv bob"), Err(error + ". This write may still take effect."));
  EXPECT_EQ(Run("PFADD uv bob"), Err(error));
  EXPECT_EQ(Run("PING"), Err(error));
  EXPECT_EQ(Run("EVAL \"return redis.call('pfcount', 'uv')\" 0"), Integer(2));
  EXPECT_EQ(Run("SCRIPT LOAD 'return 1'").type, '$');
  EXPECT_EQ(Info("aof_last_write_status"), "err");
}

TEST_F(LogFilesTest, OnlyTheRepliesToWritesBecomeErrors) {
  Start();
  FailSteps("write");
  const std::vector<Reply> replies = client_->SendBatch(
      {Split("ECHO a"), Split("INCR n"), Split("ECHO b"), Split("INCR n"), Split("ECHO c")});
  const auto refused = testing::Field(&Reply::text, StartsWith("MISCONF"));
  EXPECT_THAT(replies, ElementsAre(Bulk("a"), refused, Bulk("b"), refused, Bulk("c")));
}

TEST_F(LogFilesTest, AWriteThatChangesNothingWaitsForTheOneThatItReliesOn) {
  settings_.appendfsync = config::SyncPolicy::kAlways;
  Start();
  FailSteps("sync");
  server_->Connect().Execute(Split("PFADD uv ann"));
  EXPECT_THAT(Run("PFADD uv ann").text, StartsWith("MISCONF"));
}

TEST_F(LogFilesTest, ATornTailStopsTheStartIfTheSettingSaysSo) {
  GivenRedisLog({"SET k v", "MULTI", "SET k w"});
  settings_.aof_load_truncated = false;
  EXPECT_THAT(StartError(), AllOf(HasSubstr("1.incr.aof"), HasSubstr("offset 27")));
  settings_.aof_load_truncated = true;
  Start();
  EXPECT_EQ(Run("GET k"), Bulk("v"));
}

TEST_F(LogFilesTest, FilesThatTheManifestHasLostStopTheStart) {
  Start();
  Run("SET k v");
  disk_->Put("d/appendonlydir/appendonly.aof.2.incr.aof", Commands({"SET k newer"}));
  EXPECT_THAT(StartError(), AllOf(HasSubstr("does not list"), HasSubstr("2.incr.aof")));
  ASSERT_TRUE(disk_->Remove(kManifest).ok());
  EXPECT_THAT(StartError(), HasSubstr("appendonly.aof.manifest is missing"));
}

TEST_F(LogFilesTest, TheSingleFileOfRedis6IsTakenOver) {
  disk_->Put("d/appendonly.aof", Commands({"SELECT 1", "PFADD uv ann", "PFCOUNT uv"}));
  Start();
  Start();
  Run("SELECT 1");
  EXPECT_EQ(Run("PFCOUNT uv"), Integer(1));
  EXPECT_THAT(Names("d"), Contains("appendonly.aof.old-1800000000"));
}

TEST_F(LogFilesTest, TheConditionalWritesOfNewerRedisAreReplayed) {
  GivenRedisLog({"SET a 5 IFEQ 1", "MSETEX 2 b 1 c 2 XX PXAT 1800000009000"});
  Start();
  EXPECT_EQ(Run("MGET a b c"), Array({Bulk("5"), Bulk("1"), Bulk("2")}));
  EXPECT_EQ(Run("TTL c"), Integer(9));
  EXPECT_EQ(Info("keyspace_hits"), "4");
}

TEST_F(LogFilesTest, OtherDataTypesAreRefusedUnlessSkipped) {
  GivenRedisLog({"SET k v", "HSET h f v", "RENAME h g"});
  EXPECT_THAT(StartError(), AllOf(HasSubstr("\"HSET\""), HasSubstr("offset 27"),
                                  HasSubstr("skip-unsupported-types")));
  settings_.skip_unsupported_types = true;
  Start();
  EXPECT_EQ(Run("KEYS *"), Array({Bulk("k")}));
}

TEST_F(LogFilesTest, ACommandThatFailsOrDoesNotBelongStopsTheStart) {
  settings_.skip_unsupported_types = true;
  for (const char* line :
       {"SELECT 16", "SHUTDOWN", "CONFIG SET save ''", "SET k", "MSETEX 9 k v"}) {
    GivenRedisLog({line});
    EXPECT_THAT(StartError(), HasSubstr("offset 0")) << line;
  }
}

using ReplacedDataTest = LogTest;

TEST_F(ReplacedDataTest, NoWriteIsTakenUntilTheLogHasTheNewData) {
  Start();
  std::atomic<bool> stalled = true;
  disk_->set_hook([&](const SimulatedFileSystem::Step& step) {
    if (step.path.native().ends_with("base.rdb.tmp")) stalled.wait(true);
    return absl::OkStatus();
  });
  persistence::Rewriter& rewriter = server_->services().persistence.rewriter();
  ASSERT_TRUE(rewriter.WithAofOff([] {}));
  EXPECT_THAT(Run("SET k v").text, testing::StartsWith("LOADING"));

  stalled = false;
  stalled.notify_all();
  while (rewriter.is_behind_data()) std::this_thread::yield();
  EXPECT_EQ(Run("SET k v"), Ok());
  Start();
  EXPECT_EQ(Run("GET k"), Bulk("v"));
}

}  // namespace
}  // namespace footfall::test
