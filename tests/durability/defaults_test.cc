// What a server with no configuration keeps, and what it makes of the files that it finds.

#include <chrono>
#include <filesystem>
#include <string>

#include <gmock/gmock.h>

#include "durability/log_files.h"
#include "support/paths.h"

namespace footfall::test {
namespace {

class UnconfiguredProcess : public ServerProcess {
 public:
  UnconfiguredProcess() : ServerProcess(" is ready on ") { command_ = {ProgramPath()}; }
};

class DefaultsTest : public testing::Test {
 protected:
  Reply Run(std::string_view line) { return server_.Connect().Run(line); }

  void Crash() {
    server_.Kill();
    server_.Start();
  }

  // Redis runs in the server's directory, and is then killed.
  void LetRedisRun(std::initializer_list<const char*> lines) {
    RedisProcess redis;
    redis.Start({"--dir", server_.directory(), "--appendonly", "yes", "--appendfsync", "always"});
    WaitUntil("Redis has deleted the record of snapshots", [&] {
      return !exists(server_.directory() / "appendonlydir/appendonly.aof.snapshots");
    });
    Client client = redis.Connect();
    for (const char* line : lines) EXPECT_NE(client.Run(line).type, '-') << line;
    redis.Kill();
  }

  // Files' times are coarse, so they may not show which came last.
  void AgeTheLog() {
    for (const auto& file :
         std::filesystem::directory_iterator(server_.directory() / "appendonlydir")) {
      last_write_time(file, file.last_write_time() - std::chrono::seconds(2));
    }
  }

  UnconfiguredProcess server_;
};

TEST_F(DefaultsTest, AKillLosesNothing) {
  server_.Start();
  EXPECT_EQ(Run("PFADD uv ann bob"), Integer(1));
  Crash();
  EXPECT_EQ(Run("PFCOUNT uv"), Integer(2));
}

TEST_F(DefaultsTest, NorDoesItAfterAStartFromOnlyASnapshot) {
  server_.Start({"--appendonly", "no"});
  Run("INCR n");
  Run("SAVE");
  Crash();
  EXPECT_EQ(Run("INCR n"), Integer(2));
  Crash();
  EXPECT_EQ(Run("GET n"), Bulk("2"));
}

TEST_F(DefaultsTest, ACopyOfTheDirectoryStartsAndIsGuardedToo) {
  server_.Start();
  server_.Connect().Pipeline({{"INCR", "n"}, {"SAVE"}});
  const std::string backup = ReadFile(server_.snapshot_path());
  server_.Connect().Pipeline({{"INCR", "n"}, {"SAVE"}, {"INCR", "n"}});

  UnconfiguredProcess copy;
  WriteStoredFiles(copy, ReadStoredFiles(server_));
  copy.Start();
  EXPECT_EQ(copy.Connect().Run("GET n"), Bulk("3"));
  copy.Kill();

  WriteFile(copy.snapshot_path(), backup);
  const StoredFiles before = ReadStoredFiles(copy);
  EXPECT_THAT(copy.FailToStart(), testing::HasSubstr("To keep the snapshot's data, move"));
  EXPECT_TRUE(ReadStoredFiles(copy) == before);
}

TEST_F(DefaultsTest, RedisMayTakeATurnInTheDirectory) {
  server_.Start();
  server_.Connect().Pipeline({{"INCR", "n"}, {"SAVE"}});
  server_.Stop();
  LetRedisRun({"INCR n", "SAVE", "INCR n"});
  server_.Start();
  EXPECT_EQ(Run("GET n"), Bulk("3"));
}

TEST_F(DefaultsTest, ASnapshotThatRedisTookAfterItsLastWriteStopsNoStart) {
  LetRedisRun({"PFADD uv ann bob", "PFCOUNT uv", "EXPIRE uv 1000", "SELECT 2", "INCRBYFLOAT n 0.1",
               "SET brief v PX 1", "SAVE"});
  AgeTheLog();
  server_.Start();
  EXPECT_EQ(Run("PFCOUNT uv"), Integer(2));
}

TEST_F(DefaultsTest, ALogThatRedisLetFallOutOfDateIsNotLoaded) {
  LetRedisRun({"INCR n", "CONFIG SET appendonly no", "INCR n", "SAVE"});
  AgeTheLog();
  server_.Start();
  EXPECT_EQ(Run("GET n"), Bulk("2"));
  Crash();
  EXPECT_EQ(Run("GET n"), Bulk("2"));
}

TEST_F(DefaultsTest, ALogThatIsRemovedIsWrittenAgain) {
  server_.Start();
  Run("SET before v");
  std::filesystem::rename(server_.directory() / "appendonlydir", server_.directory() / "removed");
  std::filesystem::remove_all(server_.directory() / "removed");
  WaitUntil("a write is acknowledged", [&] { return Run("SET after v") == Ok(); });
  Crash();
  EXPECT_EQ(Run("EXISTS before after"), Integer(2));
}

}  // namespace
}  // namespace footfall::test
