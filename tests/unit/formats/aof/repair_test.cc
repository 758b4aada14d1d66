#include "formats/aof/repair.h"

#include <random>

#include "support/simulated_file_system.h"
#include "unit/formats/aof/logs.h"

namespace footfall::aof {
namespace {

using test::SimulatedFileSystem;
using testing::AnyOf;
using testing::ElementsAre;

class RepairTest : public testing::Test {
 protected:
  RepairTest() {
    for (const auto& [path, bytes] : originals_) disk_.Put(path, bytes);
  }

  static Manifest ManifestOn(SimulatedFileSystem& disk) {
    return ReadManifest(disk, "log/manifest").value();
  }

  static LogScan ScanOf(SimulatedFileSystem& disk) {
    Recorder recorder;
    return ScanLog(disk, "log", ManifestOn(disk), {}, recorder);
  }

  static absl::StatusOr<Repair> RepairOn(SimulatedFileSystem& disk) {
    return RepairLog(disk, "log/manifest", ManifestOn(disk), ScanOf(disk));
  }

  // Expects that no byte is lost, and that a second repair, if needed, gives the right log.
  void ExpectRecoverable(SimulatedFileSystem& disk) const {
    if (IsRepairable(ScanOf(disk))) {
      ASSERT_EQ(RepairOn(disk).status(), absl::OkStatus());
    }
    EXPECT_EQ(ScanOf(disk).status, absl::OkStatus());
    EXPECT_EQ(ManifestOn(disk).increments, (std::vector<Part>{{"1.aof", 1}}));
    EXPECT_EQ(disk.Content("log/1.aof"), good_);
    for (const auto& [path, bytes] : originals_) {
      EXPECT_THAT(bytes, AnyOf(disk.Content(path), disk.Content(path + ".before-repair"),
                               disk.Content(path + ".before-repair-2")));
    }
  }

  const std::string good_ = Framed(Resp({"a"}));
  const std::string bad_ =
      Framed(Transaction(Resp({"b"}) + Resp({"c"}))).replace(10, 1, "x") + Framed(Resp({"d", "*"}));
  const std::map<std::string, std::string> originals_ = {
      {"log/base.rdb", Rdb()},
      {"log/1.aof", good_ + bad_},
      {"log/2.aof", Resp({"e"})},
      {"log/manifest",
       PrintManifest({.base = Part{"base.rdb", 1}, .increments = {{"1.aof", 1}, {"2.aof", 2}}})}};
  SimulatedFileSystem disk_;
};

TEST_F(RepairTest, CutsTheDamagedFileAndDropsTheLaterOnes) {
  const absl::StatusOr<Repair> repair = RepairOn(disk_);
  ASSERT_EQ(repair.status(), absl::OkStatus());
  EXPECT_THAT(repair->dropped,
              ElementsAre(testing::FieldsAre("log/1.aof", good_.size(), bad_.size(), 3),
                          testing::FieldsAre("log/2.aof", 0, 11, 1)));
  EXPECT_THAT(*disk_.List("log"), ElementsAre("1.aof", "1.aof.before-repair", "2.aof.before-repair",
                                              "base.rdb", "manifest", "manifest.before-repair"));
  const auto durable = disk_.AfterPowerLoss();
  EXPECT_FALSE(IsRepairable(ScanOf(*durable)));
  ExpectRecoverable(*durable);
}

TEST_F(RepairTest, ATornTailLeavesTheManifestAlone) {
  disk_.Put("log/1.aof", good_ + "#FF1 00");
  disk_.Put("log/2.aof", "");
  EXPECT_THAT(RepairOn(disk_).value().copies, ElementsAre("log/1.aof.before-repair"));
  EXPECT_EQ(disk_.Content("log/1.aof"), good_);
  EXPECT_EQ(disk_.Content("log/manifest"), originals_.at("log/manifest"));
}

TEST_F(RepairTest, NeverOverwritesAnEarlierCopy) {
  disk_.Put("log/2.aof.before-repair", "first");
  disk_.Put("log/1.aof.before-repair-2", "second");
  EXPECT_THAT(RepairOn(disk_).value().copies,
              ElementsAre("log/1.aof.before-repair-3", "log/2.aof.before-repair-3",
                          "log/manifest.before-repair-3"));
  EXPECT_EQ(disk_.Content("log/2.aof.before-repair"), "first");
  EXPECT_EQ(disk_.Content("log/1.aof.before-repair-2"), "second");
}

TEST_F(RepairTest, DropsALaterFileThatIsMissing) {
  ASSERT_EQ(disk_.Remove("log/2.aof"), absl::OkStatus());
  EXPECT_EQ(RepairOn(disk_).value().dropped.size(), 1);
  EXPECT_EQ(ScanOf(disk_).status, absl::OkStatus());
}

TEST_F(RepairTest, CutsTheCommandsAfterAPreambleButNeverAnRdb) {
  disk_.Put("log/base.rdb", Rdb().substr(0, 20));
  EXPECT_FALSE(IsRepairable(ScanOf(disk_)));

  disk_.Put("log/base.rdb", Rdb() + "junk");
  ASSERT_EQ(RepairOn(disk_).status(), absl::OkStatus());
  EXPECT_EQ(disk_.Content("log/base.rdb"), Rdb());
  EXPECT_EQ(ManifestOn(disk_), (Manifest{.base = Part{"base.rdb", 1}}));
}

TEST_F(RepairTest, SurvivesAPowerLossAtAnyStep) {
  std::mt19937_64 random(1);
  int steps = 0;
  disk_.set_hook([&](const SimulatedFileSystem::Step& step) {
    SCOPED_TRACE(step.action + " " + step.path.string());
    ++steps;
    ExpectRecoverable(*disk_.AfterCrash());
    ExpectRecoverable(*disk_.AfterPowerLoss());
    ExpectRecoverable(*disk_.AfterPowerLoss(random));
    return absl::OkStatus();
  });
  EXPECT_EQ(RepairOn(disk_).status(), absl::OkStatus());
  EXPECT_GT(steps, 30);
}

TEST_F(RepairTest, ReportsAndSurvivesTheFailureOfAnyStep) {
  const Manifest manifest = ManifestOn(disk_);
  const LogScan scan = ScanOf(disk_);
  for (int failing = 1, steps = 1; steps >= failing - 1; ++failing) {
    steps = 0;
    const auto disk = disk_.AfterCrash();
    disk->set_hook(
        [&](const auto&) { return ++steps == failing ? Error("no") : absl::OkStatus(); });
    const bool succeeded = RepairLog(*disk, "log/manifest", manifest, scan).ok();
    EXPECT_EQ(succeeded, steps < failing) << failing;
    ExpectRecoverable(*disk->AfterCrash());
  }
}

}  // namespace
}  // namespace footfall::aof
