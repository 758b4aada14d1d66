// Files of the log that somebody removes, replaces or empties.
#include <cerrno>
#include <sstream>
#include <string>
#include <thread>

#include "formats/aof/frame.h"
#include "tools/check/check.h"
#include "unit/data/persistence/aof/fixture.h"
#include "unit/formats/aof/logs.h"

namespace footfall::test {
namespace {

class LostFilesTest : public LogTest {
 protected:
  void SetUp() override {
    Start();
    Run("SET before v");
  }

  void ExpectRefusalAndRecovery() {
    EXPECT_THAT(Run("SET during v").text,
                testing::StartsWith("MISCONF Errors writing to the AOF file: a file of the log has "
                                    "been removed"));
    Tend();
    EXPECT_EQ(Run("SET after v"), Ok());
    Start();
    EXPECT_EQ(Run("EXISTS before after"), Integer(2));
  }

  std::string CheckError(bool repair) {
    std::ostringstream summary;
    return std::string(Message(cli::Check(*disk_, "d", repair, summary)));
  }
};

TEST_F(LostFilesTest, NoWriteIsAcknowledgedOnceItsFileHasGone) {
  ASSERT_EQ(disk_->Remove(kFirstIncrement), absl::OkStatus());
  ExpectRefusalAndRecovery();
}

TEST_F(LostFilesTest, NorOnceItsDirectoryHasGone) {
  ASSERT_EQ(disk_->Rename("d/appendonlydir", "elsewhere"), absl::OkStatus());
  ExpectRefusalAndRecovery();
}

TEST_F(LostFilesTest, FilesThatTookTheLogsPlaceAreKept) {
  disk_->Put(kFirstIncrement, "precious");
  ExpectRefusalAndRecovery();
  EXPECT_EQ(disk_->Content("d/appendonlydir/old-1800000000/appendonly.aof.1.incr.aof"), "precious");
}

TEST_F(LostFilesTest, ACrashBeforeTheLogIsWrittenAgainStopsTheStart) {
  ASSERT_EQ(disk_->Remove(kFirstIncrement), absl::OkStatus());
  disk_->set_hook([](const SimulatedFileSystem::Step& step) {
    return step.action == "write" ? SystemError(ENOSPC, "d") : absl::OkStatus();
  });
  EXPECT_EQ(Run("SET k v").type, '-');
  Tend();
  EXPECT_THAT(StartError(), testing::HasSubstr("remove d/appendonlydir/appendonly.aof.lost"));
  ASSERT_EQ(disk_->Remove("d/appendonlydir/appendonly.aof.lost"), absl::OkStatus());
  Start();
}

TEST_F(LostFilesTest, TheLogOfAnotherServerInItsPlaceIsLeftAlone) {
  ASSERT_EQ(disk_->Rename("d", "elsewhere"), absl::OkStatus());
  disk_->Put("d/other", "");
  TestServer other(settings_, *disk_, clock_);
  ASSERT_EQ(other.Load(), absl::OkStatus());
  EXPECT_EQ(Run("SET k v").type, '-');
  Tend();
  EXPECT_EQ(Run("SET k v").type, '-');
  EXPECT_EQ(other.Connect().Run("SET k v"), Ok());
}

TEST_F(LostFilesTest, AnIdleServerNoticesThatAnyFileHasGone) {
  for (const std::string_view file :
       {std::string_view("d/appendonlydir/appendonly.aof.1.base.rdb"), kManifest}) {
    ASSERT_EQ(disk_->Remove(file), absl::OkStatus());
    while (Info("aof_last_write_status") == "ok") {
      clock_.Advance(100ms);
      std::this_thread::sleep_for(5ms);
    }
    ExpectRefusalAndRecovery();
  }
}

TEST_F(LostFilesTest, AFileThatWasEmptiedStopsTheStartUntilItIsRepaired) {
  server_.reset();
  disk_->Put(kFirstIncrement, "");
  const auto names_it = testing::HasSubstr("1.incr.aof: damaged at offset 0: the file has been");
  EXPECT_THAT(StartError(), names_it);
  server_.reset();
  EXPECT_THAT(CheckError(/*repair=*/false), names_it);
  EXPECT_EQ(CheckError(/*repair=*/true), "");
  Start();
  EXPECT_EQ(Run("DBSIZE"), Integer(0));
}

TEST_F(LostFilesTest, EvenIfItWasAppendedToAfterwards) {
  server_.reset();
  disk_->Put(kFirstIncrement, aof::Framed(aof::Resp({"SET", "refused", "v"})));
  EXPECT_THAT(StartError(), testing::HasSubstr("the file has been emptied"));
  server_.reset();
  EXPECT_EQ(CheckError(/*repair=*/true), "");
  Start();
  EXPECT_EQ(Run("DBSIZE"), Integer(0));
}

TEST_F(LostFilesTest, AFileWithNoOpeningFrameIsNotAppendedToOnceItIsLost) {
  server_.reset();
  disk_->Put(kManifest,
             "file appendonly.aof.1.base.rdb seq 1 type b\n"
             "file appendonly.aof.1.incr.aof seq 1 type i\n");
  const std::string log = aof::Framed(aof::Resp({"SET", "before", "v"}));
  disk_->Put(kFirstIncrement, log);
  Start();
  ASSERT_EQ(disk_->Rename(kFirstIncrement, "d/moved"), absl::OkStatus());
  EXPECT_EQ(Run("SET refused v").type, '-');
  EXPECT_EQ(disk_->Content("d/moved"), log);
}

TEST_F(LostFilesTest, TheSameHoldsForAFileThatAnotherProgramBegan) {
  server_.reset();
  disk_->Put(kManifest,
             "file appendonly.aof.1.base.rdb seq 1 type b\n"
             "file appendonly.aof.1.incr.aof seq 1 type i\n");
  disk_->Put(kFirstIncrement, "");
  Start();
  EXPECT_EQ(disk_->Content(kFirstIncrement), aof::OpeningFrame());
  server_.reset();
  disk_->Put(kFirstIncrement, "");
  EXPECT_THAT(StartError(), testing::HasSubstr("the file has been emptied"));
}

}  // namespace
}  // namespace footfall::test
