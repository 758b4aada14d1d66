#include "support/simulated_file_system.h"

#include <array>
#include <set>
#include <thread>

#include <gmock/gmock.h>

namespace footfall::test {
namespace {

using namespace std::string_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class SimulatedFileSystemTest : public testing::Test {
 protected:
  SimulatedFileSystemTest() {
    disk.Put("data/log", "ab");
    log = disk.OpenForAppending("data/log").value();
  }

  void Fail(const std::string& action) {
    disk.set_hook([action](const SimulatedFileSystem::Step& step) {
      return step.action == action ? Error("failed") : absl::OkStatus();
    });
  }

  // Each state that a power loss can leave in data/, as "name=content name=content ".
  std::set<std::string> Outcomes() const {
    std::mt19937_64 random(1);
    std::set<std::string> outcomes;
    for (int i = 0; i < 500; ++i) {
      const auto survivor = disk.AfterPowerLoss(random);
      const std::vector<std::string> names = survivor->List("data").value();
      std::string outcome;
      for (const std::string& name : names) {
        outcome += name + "=" + survivor->Content("data/" + name) + " ";
      }
      outcomes.insert(outcome);
    }
    return outcomes;
  }

  const absl::Status ok;
  SimulatedFileSystem disk;
  std::unique_ptr<io::WritableFile> log;
};

TEST_F(SimulatedFileSystemTest, ContentIsDurableOnceSynced) {
  ASSERT_EQ(log->Write("cd"), ok);
  EXPECT_EQ(disk.Content("data/log"), "abcd");
  EXPECT_EQ(disk.AfterPowerLoss()->Content("data/log"), "ab");
  ASSERT_EQ(log->Sync(), ok);
  ASSERT_EQ(disk.Create("data/log").status(), ok);
  EXPECT_EQ(disk.Content("data/log"), "");
  EXPECT_EQ(disk.AfterPowerLoss()->Content("data/log"), "abcd");
}

TEST_F(SimulatedFileSystemTest, ANameIsDurableOnceItsOwnDirectoryIsSynced) {
  ASSERT_EQ(disk.Create("data/new").value()->Sync(), ok);
  ASSERT_EQ(disk.Remove("data/log"), ok);
  ASSERT_EQ(disk.SyncDirectory("."), ok);
  EXPECT_THAT(disk.AfterPowerLoss()->List("data").value(), ElementsAre("log"));
  ASSERT_EQ(disk.SyncDirectory("./data/"), ok);
  EXPECT_THAT(disk.AfterPowerLoss()->List("data").value(), ElementsAre("new"));
}

TEST_F(SimulatedFileSystemTest, AnOpenFileFollowsRenamesAndOutlivesItsName) {
  const auto reader = disk.OpenForReading("data/log").value();
  ASSERT_EQ(disk.Rename("data", "moved"), ok);
  ASSERT_EQ(log->Write("c"), ok);
  EXPECT_EQ(disk.Content("moved/log"), "abc");
  ASSERT_EQ(disk.Remove("moved/log"), ok);
  ASSERT_EQ(log->Write("d"), ok);
  ASSERT_EQ(log->Sync(), ok);

  std::array<char, 3> buffer{};
  std::string read;
  while (const std::size_t count = reader->Read(buffer).value()) read.append(buffer.data(), count);
  EXPECT_EQ(read, "abcd");
  EXPECT_EQ(disk.AfterPowerLoss()->Content("data/log"), "abcd");
}

TEST_F(SimulatedFileSystemTest, APowerLossKeepsAnyPrefixOfTheUnsyncedChanges) {
  ASSERT_EQ(log->Truncate(1), ok);
  ASSERT_EQ(log->Write("xy"), ok);
  EXPECT_THAT(Outcomes(),
              UnorderedElementsAre("log=ab ", "log=a ", "log=a\0\0 "s, "log=ax ", "log=axy "));
}

TEST_F(SimulatedFileSystemTest, APowerLossKeepsAnySubsetOfTheUnsyncedNames) {
  disk.Put("data/draft", "new");
  disk.Put("data/old", "");
  ASSERT_EQ(disk.Rename("data/draft", "data/log"), ok);
  ASSERT_EQ(disk.Remove("data/old"), ok);
  EXPECT_THAT(Outcomes(), UnorderedElementsAre("draft=new log=ab old= ", "draft=new log=ab ",
                                               "log=new old= ", "log=new "));
}

TEST_F(SimulatedFileSystemTest, ARenamedFileSurvivesUnderExactlyOneName) {
  ASSERT_EQ(disk.Rename("data/log", "data/second"), ok);
  ASSERT_EQ(disk.Rename("data/second", "data/third"), ok);
  EXPECT_THAT(Outcomes(), UnorderedElementsAre("log=ab ", "second=ab ", "third=ab "));

  ASSERT_EQ(disk.Rename("data/third", "outside"), ok);
  ASSERT_EQ(disk.SyncDirectory("."), ok);
  EXPECT_THAT(Outcomes(), ElementsAre(""));
  EXPECT_EQ(disk.AfterPowerLoss()->Content("outside"), "ab");
}

TEST_F(SimulatedFileSystemTest, ACrashLosesNothingAndSyncsNothing) {
  ASSERT_EQ(log->Write("cd"), ok);
  ASSERT_EQ(disk.Rename("data/log", "data/moved"), ok);
  const auto crashed = disk.AfterCrash();
  EXPECT_EQ(crashed->Content("data/moved"), "abcd");
  EXPECT_EQ(crashed->AfterPowerLoss()->Content("data/log"), "ab");

  ASSERT_EQ(crashed->OpenForAppending("data/moved").value()->Sync(), ok);
  EXPECT_EQ(crashed->AfterPowerLoss()->Content("data/log"), "abcd");
  EXPECT_EQ(disk.AfterPowerLoss()->Content("data/log"), "ab");
}

TEST_F(SimulatedFileSystemTest, AFailedWriteLeavesHalfOfItsBytes) {
  Fail("write");
  EXPECT_EQ(log->Write("cdef"), Error("failed"));
  EXPECT_EQ(disk.Content("data/log"), "abcd");
}

TEST_F(SimulatedFileSystemTest, BytesOfAFailedSyncAreNotDurableUntilWrittenAgain) {
  ASSERT_EQ(log->Write("cd"), ok);
  Fail("sync");
  EXPECT_EQ(log->Sync(), Error("failed"));
  disk.set_hook(nullptr);
  ASSERT_EQ(log->Write("e"), ok);
  ASSERT_EQ(log->Sync(), ok);
  EXPECT_EQ(disk.Content("data/log"), "abcde");
  EXPECT_THAT(Outcomes(), ElementsAre("log=ab\0\0e "s));

  ASSERT_EQ(log->Truncate(2), ok);
  ASSERT_EQ(log->Write("cde"), ok);
  ASSERT_EQ(log->Sync(), ok);
  EXPECT_THAT(Outcomes(), ElementsAre("log=abcde "));
}

TEST_F(SimulatedFileSystemTest, ASyncDoesNotCoverAWriteThatOvertakesIt) {
  ASSERT_EQ(log->Write("c"), ok);
  disk.set_hook([&](const SimulatedFileSystem::Step& step) {
    if (step.action == "sync") std::thread([&] { EXPECT_EQ(log->Write("d"), ok); }).join();
    return ok;
  });
  ASSERT_EQ(log->Sync(), ok);
  EXPECT_EQ(disk.Content("data/log"), "abcd");
  EXPECT_EQ(disk.AfterPowerLoss()->Content("data/log"), "abc");
}

TEST_F(SimulatedFileSystemTest, TheHookSeesAndCanFailEveryStep) {
  std::vector<std::string> steps;
  disk.set_hook([&](const SimulatedFileSystem::Step& step) {
    steps.push_back(step.action + " " + step.path.native());
    return Error("failed");
  });
  for (const absl::Status& status :
       {disk.OpenForReading("a").status(), disk.Create("b").status(),
        disk.OpenForAppending("c").status(), disk.List("d").status(), log->Truncate(0),
        log->Close(), disk.Rename("data", "e"), disk.Remove("data/log"), disk.SyncDirectory("f"),
        disk.CreateDirectories("g"), disk.LockDirectory("h").status()}) {
    EXPECT_EQ(status, Error("failed"));
  }
  EXPECT_THAT(steps, ElementsAre("open a", "create b", "append c", "list d", "truncate data/log",
                                 "close data/log", "rename e", "remove data/log",
                                 "sync directory f", "make directory g", "lock h"));
  EXPECT_THAT(disk.AfterCrash()->List(".").value(), ElementsAre("data"));
  EXPECT_EQ(disk.Content("data/log"), "ab");
}

TEST_F(SimulatedFileSystemTest, RefusesWhatARealOneWould) {
  ASSERT_EQ(disk.CreateDirectories("empty"), ok);
  for (const absl::Status& status :
       {disk.OpenForReading("no").status(), disk.OpenForAppending("no").status(),
        disk.List("no").status(), disk.Create("no/file").status(), disk.Remove("no"),
        disk.Rename("no", "other"), disk.SyncDirectory("no")}) {
    EXPECT_TRUE(absl::IsNotFound(status)) << status;
  }
  for (const absl::Status& status :
       {disk.OpenForReading("data/log/below").status(), disk.List("data/log").status(),
        disk.Create("data").status(), disk.Remove("empty"), disk.Rename("empty", "data"),
        disk.Rename("data/log", "empty"), disk.CreateDirectories("data/log")}) {
    EXPECT_TRUE(absl::IsFailedPrecondition(status)) << status;
  }
  EXPECT_THAT(disk.List("empty").value(), IsEmpty());
}

TEST_F(SimulatedFileSystemTest, ALockEndsWithItsHolderOrItsProcess) {
  auto lock = disk.LockDirectory("data").value();
  EXPECT_FALSE(disk.LockDirectory("data").ok());
  EXPECT_EQ(disk.AfterCrash()->LockDirectory("data").status(), ok);
  lock.reset();
  EXPECT_EQ(disk.LockDirectory("data").status(), ok);
}

}  // namespace
}  // namespace footfall::test
