#include "base/io/replace_file.h"

#include <gmock/gmock.h>

#include "support/simulated_file_system.h"

namespace footfall::io {
namespace {

class ReplaceFileTest : public testing::Test {
 protected:
  using Step = test::SimulatedFileSystem::Step;

  ReplaceFileTest() { disk.Put(target, "old"); }

  absl::Status Replace() {
    return ReplaceFile(disk, target, [](Sink& sink) { return sink.Write("new"); });
  }

  void Fail(const std::string& action) {
    disk.set_hook([action](const Step& step) {
      return step.action == action ? Error("{} failed", action) : absl::OkStatus();
    });
  }

  std::size_t CountFiles() { return disk.List("data").value().size(); }

  test::SimulatedFileSystem disk;
  std::filesystem::path target = "data/dump";
};

TEST_F(ReplaceFileTest, APowerLossLeavesTheOldFileOrTheNewAndAfterwardsOnlyTheNew) {
  std::mt19937_64 random(1);
  std::set<std::string> outcomes;
  disk.set_hook([&](const Step&) {
    for (int i = 0; i < 50; ++i) outcomes.insert(disk.AfterPowerLoss(random)->Content(target));
    return absl::OkStatus();
  });
  EXPECT_EQ(Replace(), absl::OkStatus());
  EXPECT_THAT(outcomes, testing::ElementsAre("new", "old"));
  EXPECT_EQ(disk.AfterPowerLoss()->Content(target), "new");
  EXPECT_EQ(CountFiles(), 1);
}

TEST_F(ReplaceFileTest, KeepsTheOldFileAndNoDraftWhicheverStepFails) {
  for (const std::string action : {"create", "write", "sync", "close", "rename"}) {
    Fail(action);
    EXPECT_EQ(Replace(), Error("{} failed", action));
    EXPECT_EQ(disk.Content(target), "old") << action;
    EXPECT_EQ(CountFiles(), 1) << action;
  }
}

TEST_F(ReplaceFileTest, ReportsThatTheNewNameMayNotBeDurable) {
  Fail("sync directory");
  EXPECT_EQ(Replace(), Error("sync directory failed"));
  EXPECT_EQ(disk.Content(target), "new");
  EXPECT_EQ(CountFiles(), 1);
}

TEST_F(ReplaceFileTest, ReportsTheWritersFailureRatherThanThatOfCleaningUp) {
  Fail("remove");
  EXPECT_EQ(ReplaceFile(disk, target, [](Sink&) { return absl::CancelledError(); }),
            absl::CancelledError());
  EXPECT_EQ(disk.Content(target), "old");
}

TEST_F(ReplaceFileTest, ReusesTheDraftThatACrashLeft) {
  disk.Put("data/dump.tmp", "half of a longer file");
  EXPECT_EQ(Replace(), absl::OkStatus());
  EXPECT_EQ(disk.Content(target), "new");
  EXPECT_EQ(CountFiles(), 1);
}

TEST(DirectoryOfTest, IsTheCurrentDirectoryForABareName) {
  EXPECT_EQ(DirectoryOf("dump"), ".");
  EXPECT_EQ(DirectoryOf("data/dump"), "data");
}

}  // namespace
}  // namespace footfall::io
