#include "io/replace_file.h"

#include <gmock/gmock.h>

#include "support/temp_directory.h"
#include "unit/io/recording_file_system.h"

namespace footfall::io {
namespace {

class ReplaceFileTest : public testing::Test {
 protected:
  ReplaceFileTest() { WriteFile(target, "old"); }

  absl::Status Replace(FileSystem& file_system) const {
    return ReplaceFile(file_system, target, [](Sink& sink) { return sink.Write("new"); });
  }

  std::ptrdiff_t CountFiles() const {
    return std::distance(std::filesystem::directory_iterator(directory.path()), {});
  }

  TempDirectory directory;
  std::filesystem::path target = directory.path() / "dump";
};

TEST_F(ReplaceFileTest, SyncsTheDraftBeforeTheRenameAndTheDirectoryAfter) {
  RecordingFileSystem file_system;
  EXPECT_EQ(Replace(file_system), absl::OkStatus());
  EXPECT_THAT(file_system.steps(),
              testing::ElementsAre("create dump.tmp", "write dump.tmp", "sync dump.tmp",
                                   "close dump.tmp", "rename to dump",
                                   "sync directory " + directory.path().filename().native()));
  EXPECT_EQ(ReadFile(target), "new");
  EXPECT_EQ(CountFiles(), 1);
}

TEST_F(ReplaceFileTest, KeepsTheOldFileAndNoDraftWhicheverStepFails) {
  for (const std::string step : {"create", "write", "sync dump.tmp", "close", "rename"}) {
    RecordingFileSystem file_system(step);
    EXPECT_EQ(Replace(file_system), Error("{} failed", step));
    EXPECT_EQ(ReadFile(target), "old") << step;
    EXPECT_EQ(CountFiles(), 1) << step;
  }
}

TEST_F(ReplaceFileTest, ReportsThatTheNewNameMayNotBeDurable) {
  RecordingFileSystem file_system("sync directory");
  EXPECT_EQ(Replace(file_system), Error("sync directory failed"));
  EXPECT_EQ(ReadFile(target), "new");
  EXPECT_EQ(CountFiles(), 1);
}

TEST_F(ReplaceFileTest, ReportsTheWritersFailureRatherThanThatOfCleaningUp) {
  RecordingFileSystem file_system("remove");
  EXPECT_EQ(ReplaceFile(file_system, target, [](Sink&) { return absl::CancelledError(); }),
            absl::CancelledError());
  EXPECT_EQ(ReadFile(target), "old");
}

TEST_F(ReplaceFileTest, ReusesTheDraftThatACrashLeft) {
  WriteFile(directory.path() / "dump.tmp", "half of a longer file");
  PosixFileSystem file_system;
  EXPECT_EQ(Replace(file_system), absl::OkStatus());
  EXPECT_EQ(ReadFile(target), "new");
  EXPECT_EQ(CountFiles(), 1);
}

TEST(DirectoryOfTest, IsTheCurrentDirectoryForABareName) {
  EXPECT_EQ(DirectoryOf("dump"), ".");
  EXPECT_EQ(DirectoryOf("data/dump"), "data");
}

}  // namespace
}  // namespace footfall::io
