#include <sstream>
#include <utility>

#include "formats/aof/manifest.h"
#include "sketch/fine/sketch.h"
#include "sketch/hll/redis_bytes.h"
#include "sketch/rows/visit.h"
#include "support/simulated_file_system.h"
#include "tools/check_command.h"
#include "unit/formats/aof/logs.h"
#include "unit/formats/rdb/files.h"

namespace footfall::cli {
namespace {

using aof::Framed;
using aof::Rdb;
using aof::Resp;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr const char* kManifest = "data/appendonlydir/a.manifest";
constexpr const char* kBase = "data/appendonlydir/a.1.base.rdb";
constexpr const char* kIncrement = "data/appendonlydir/a.1.incr.aof";

class CheckTest : public testing::Test {
 protected:
  CheckTest() {
    disk_.Put("data/dump.rdb", Rdb());
    disk_.Put(kManifest, aof::PrintManifest({.base = aof::Part{"a.1.base.rdb", 1},
                                             .increments = {{"a.1.incr.aof", 1}}}));
    disk_.Put(kBase, Rdb());
    disk_.Put(kIncrement, frame_);
  }

  // What it prints, and then "failed: " and the reason if it fails.
  std::string Run(std::vector<const char*> words) {
    words.insert(words.begin(), "check");
    std::ostringstream out;
    const absl::Status status = RunCheckCommand(words, disk_, out);
    if (!status.ok()) out << "failed: " << Message(status);
    return out.str();
  }

  std::string RunOn(std::string_view bytes, const char* path = "file") {
    disk_.Put(path, bytes);
    return Run({path});
  }

  // Calls `change` just before the file at `path` is opened for the `nth` time.
  void BeforeOpening(const char* path, int nth, const std::function<void()>& change) {
    disk_.set_hook([=](const test::SimulatedFileSystem::Step& step) mutable {
      if (step.action == "open" && step.path == path && --nth == 0) change();
      return absl::OkStatus();
    });
  }

  const std::string frame_ =
      Framed(Resp({"SET", "k", "v"}) + Resp({"pfadd", "a"}) + Resp({"PFADD", "b"}));
  test::SimulatedFileSystem disk_;
};

TEST_F(CheckTest, SummarisesADataDirectory) {
  disk_.Put("data/temp-12.rdb", "unfinished");
  disk_.Put("data/appendonlydir/temp-a.manifest", "unfinished");
  EXPECT_EQ(Run({"data"}),
            "data/appendonlydir/a.manifest: a log of 2 files\n"
            "  a.1.base.rdb: 39 bytes, with checksums\n"
            "    RDB version 9\n"
            "    1 key (0 sketches, 0 with a deadline) and 1 script\n"
            "  a.1.incr.aof: 106 bytes, with checksums\n"
            "    3 commands: PFADD 2, SET 1\n"
            "data/dump.rdb: a snapshot of 39 bytes, with a checksum\n"
            "  RDB version 9\n"
            "  1 key (0 sketches, 0 with a deadline) and 1 script\n"
            "Sound.\n");
}

TEST_F(CheckTest, CountsSketchesAndNamesADamagedOne) {
  const std::string sketch = hll::Encode(hll::Sketch());
  EXPECT_THAT(RunOn(Rdb({{0, "a", sketch, 5}, {2, "b", sketch + "xx"}, {0, "c", "HYLLS"}})),
              HasSubstr("3 keys (2 sketches, 1 with a deadline) and 1 script\n"
                        "  1 damaged sketch, such as \"b\" in database 2"));
}

TEST_F(CheckTest, CountsTablesOfRowsAndNamesADamagedOne) {
  const std::string key = "__footfall:detail:rows:1:uv";
  std::string visit;
  rows::Visit{hll::Hash("ann"), {{"page", "/"}}}.AppendTo(visit);
  EXPECT_THAT(RunOn(Rdb({{0, key, visit}})),
              AllOf(HasSubstr("1 table of rows"), Not(HasSubstr("damaged"))));
  for (const std::string& file : {Rdb({{0, key, visit + "V"}}), Resp({"APPEND", key, "V"})}) {
    EXPECT_THAT(RunOn(file), HasSubstr("1 damaged table of rows, such as \"" + key));
  }
}

TEST_F(CheckTest, CountsFineSketchesAndNamesADamagedOne) {
  const std::string key = "__footfall:detail:fine:1:uv";
  const std::string list = fine::Sketch(fine::Tokens{fine::TokenOf("ann")}).Encode();
  EXPECT_THAT(
      RunOn(Rdb({{0, key, list}})),
      AllOf(HasSubstr("Of those keys, 1 sketch of high precision\n"), Not(HasSubstr("damaged"))));
  for (const std::string& file : {Rdb({{0, key, list + "L"}}), Resp({"APPEND", key, "R"})}) {
    EXPECT_THAT(RunOn(file), HasSubstr("1 damaged sketch of high precision, such as \"" + key));
  }
}

TEST_F(CheckTest, NamesTheWriterAndOtherTypes) {
  EXPECT_THAT(RunOn(rdb::File("FA 'valkey-ver' '9.1.0'  01 'list' 01 'x'", "VALKEY080")),
              AllOf(HasSubstr("RDB version 80, from Valkey 9.1.0\n"),
                    EndsWith("skip-unsupported-types: list 1\nSound.\n")));
}

TEST_F(CheckTest, SaysWhatChecksumsDoNotCover) {
  EXPECT_THAT(RunOn(Resp({"a"})), HasSubstr("11 bytes, without checksums\n"));
  EXPECT_THAT(RunOn(frame_ + Resp({"a"})), HasSubstr("with checksums on all but 1 command\n"));
  const std::string bare = Rdb().replace(Rdb().size() - 8, 8, 8, '\0');
  EXPECT_THAT(RunOn(bare), HasSubstr("without a checksum\n"));
  EXPECT_THAT(RunOn(bare + frame_, "x.aof"), HasSubstr("with checksums on all but the RDB\n"));
}

TEST_F(CheckTest, KeepsOddCommandNamesFromTheTerminal) {
  EXPECT_THAT(RunOn(Resp({"\x1b[2j"})), HasSubstr("1 command: \"\\x1b[2J\" 1\n"));
  std::string file;
  for (int i = 0; i < 300; ++i) file += Resp({std::to_string(i)});
  EXPECT_THAT(RunOn(file), HasSubstr("300 commands: others 100, 0 1, "));
}

TEST_F(CheckTest, KnowsAFileByItsContent) {
  EXPECT_THAT(RunOn(Rdb()), StartsWith("file: a snapshot"));
  for (const std::string& log : {frame_, Resp({"a"}), "#TS:1\r\n" + frame_,
                                 rdb::File("FA 'aof-preamble' C0 01") + Resp({"a"})}) {
    EXPECT_THAT(RunOn(log), AllOf(StartsWith("file: a log of 1 file"), EndsWith("Sound.\n")));
  }
  EXPECT_THAT(RunOn(disk_.Content(kManifest), "data/appendonlydir/list"),
              HasSubstr("list: a log of 2 files"));
}

TEST_F(CheckTest, AnyPathIntoALogStandsForAllOfIt) {
  for (const char* path : {"data/appendonlydir", "data/appendonlydir/", kBase, kIncrement}) {
    EXPECT_EQ(Run({path}), Run({kManifest})) << path;
  }
}

TEST_F(CheckTest, SaysThatTheServerDropsATornTail) {
  EXPECT_THAT(RunOn(frame_ + frame_.substr(0, 50), kIncrement),
              AllOf(HasSubstr("failed: data/appendonlydir/a.1.incr.aof: a torn tail of 50 bytes at "
                              "offset 106\n"),
                    HasSubstr("the server drops it by itself")));
}

TEST_F(CheckTest, PointsOutAnEmptyFileThatMayBeRight) {
  EXPECT_THAT(RunOn("", kIncrement), AllOf(HasSubstr("It is empty"), EndsWith("Sound.\n")));
}

TEST_F(CheckTest, ReportsEveryFaultAndChangesNothing) {
  disk_.Put("data/dump.rdb", Rdb().substr(0, 20));
  disk_.Put(kIncrement, frame_ + "x" + frame_);
  disk_.set_hook([](const auto& step) {
    EXPECT_THAT(step.action, testing::AnyOf("open", "list"));
    return absl::OkStatus();
  });
  EXPECT_THAT(Run({"data"}),
              AllOf(HasSubstr("failed: data/appendonlydir/a.1.incr.aof: damaged at offset 106"),
                    HasSubstr("--repair to drop all that follows offset 106"),
                    HasSubstr("data/dump.rdb: cut short")));
}

TEST_F(CheckTest, RepairsALogAndSaysWhatWasDropped) {
  disk_.Put(kIncrement, frame_ + "x" + frame_);
  EXPECT_THAT(Run({"data/appendonlydir", "--repair"}),
              EndsWith("Dropped 107 bytes from offset 106 of data/appendonlydir/a.1.incr.aof, with "
                       "3 commands still recognisable\n"
                       "Kept the original as data/appendonlydir/a.1.incr.aof.before-repair\n"
                       "Sound.\n"));
  EXPECT_EQ(disk_.Content(kIncrement), frame_);
  EXPECT_THAT(Run({"--repair", "data"}), AllOf(Not(HasSubstr("Dropped")), EndsWith("Sound.\n")));
}

TEST_F(CheckTest, RepairsALogOfOneFile) {
  disk_.Put("old/appendonly.aof", Rdb() + Resp({"a"}) + Resp({"MULTI"}) + Resp({"b"}));
  EXPECT_THAT(Run({"old", "--repair"}), HasSubstr("Dropped 26 bytes from offset 50"));
  EXPECT_EQ(disk_.Content("old/appendonly.aof"), Rdb() + Resp({"a"}));
}

TEST_F(CheckTest, RepairsNothingButCommands) {
  const std::string cut = Rdb().substr(0, 20);
  const std::pair<const char*, std::string> cases[] = {{"data/dump.rdb", cut},
                                                       {kBase, cut},
                                                       {kManifest, "file a seq"},
                                                       {"redis.conf", "# Settings\nport 1\n"}};
  for (const auto& [path, bytes] : cases) {
    disk_.Put(path, bytes);
    EXPECT_THAT(Run({path, "--repair"}),
                AllOf(HasSubstr("failed: "), HasSubstr("Restore a backup")));
    EXPECT_EQ(disk_.Content(path), bytes);
  }
}

TEST_F(CheckTest, RefusesToRepairBesideAServer) {
  disk_.Put(kIncrement, "*");
  disk_.Put("data/old.aof", "*");
  disk_.Put("data/appendonlydir/unlisted.incr.aof", "*");
  const auto lock = disk_.LockDirectory("data");
  for (const char* path : {"data/appendonlydir/", kManifest, kIncrement, "data/old.aof",
                           "data/appendonlydir/unlisted.incr.aof"}) {
    EXPECT_THAT(Run({path, "--repair"}), EndsWith("Stop the server before a repair.")) << path;
  }
  EXPECT_EQ(disk_.Content(kIncrement), "*");
}

TEST_F(CheckTest, RefusesToRepairALogThatAServerReachesByALink) {
  disk_.Put(kIncrement, "*");
  const auto lock = disk_.LockDirectory("data/appendonlydir");
  EXPECT_THAT(Run({kManifest, "--repair"}), EndsWith("Stop the server before a repair."));
}

TEST_F(CheckTest, NamesTheCommandsThatTheServerWouldRefuse) {
  EXPECT_THAT(RunOn("*2\r\n$4\r\nhset\r\n$1\r\nh\r\n*2\r\n$3\r\nDEL\r\n$1\r\nh\r\n", kIncrement),
              HasSubstr("Footfall lacks HSET, and loads this only with skip-unsupported-types"));
}

TEST_F(CheckTest, RefusesToChooseAmongLogsToRepair) {
  disk_.Put("data/backup.aof", "*");
  EXPECT_EQ(Run({"data", "--repair"}), "failed: data holds several logs; name the one to repair");
}

TEST_F(CheckTest, AWriteInProgressIsNoFault) {
  disk_.Put(kIncrement, frame_.substr(0, 50));
  BeforeOpening(kIncrement, 2, [&] { disk_.Put(kIncrement, frame_); });
  EXPECT_THAT(Run({kManifest}), EndsWith("a write in progress.\nSound.\n"));
}

TEST_F(CheckTest, StartsAgainAfterARewrite) {
  BeforeOpening(kIncrement, 1, [&] {
    disk_.Put("data/appendonlydir/new", Rdb());
    disk_.Put(kManifest, aof::PrintManifest({.base = aof::Part{"new", 2}}));
    EXPECT_EQ(disk_.Remove(kIncrement), absl::OkStatus());
  });
  EXPECT_THAT(Run({kManifest}), AllOf(HasSubstr("1 file\n  new: "), EndsWith("Sound.\n")));
}

TEST_F(CheckTest, WhatIsMissingIsAFault) {
  EXPECT_THAT(Run({"nowhere"}), StartsWith("failed: cannot open"));
  disk_.Put("other/notes.txt", "");
  EXPECT_EQ(Run({"other"}), "failed: other holds no .rdb file, .aof file or manifest");

  ASSERT_EQ(disk_.Remove(kIncrement), absl::OkStatus());
  EXPECT_THAT(Run({"data", "--repair"}), HasSubstr("a.1.incr.aof: the manifest names it, but"));
  ASSERT_EQ(disk_.Remove(kManifest), absl::OkStatus());
  EXPECT_THAT(Run({"data"}), HasSubstr("failed: data/appendonlydir: it has the files of a log"));
}

TEST_F(CheckTest, ExplainsItsUse) {
  EXPECT_THAT(Run({"--help"}), AllOf(HasSubstr("--repair"), Not(HasSubstr("failed"))));
  for (const auto& words : {std::vector<const char*>{}, {"data", "--fix"}, {"data", "more"}}) {
    EXPECT_THAT(Run(words), EndsWith("; expected footfall check PATH [--repair]"));
  }
}

}  // namespace
}  // namespace footfall::cli
