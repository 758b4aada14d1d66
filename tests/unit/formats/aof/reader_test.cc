#include "formats/aof/reader.h"

#include "base/io/posix_file_system.h"
#include "support/temp_directory.h"
#include "unit/formats/aof/logs.h"

namespace footfall::aof {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class LogReaderTest : public testing::Test {
 protected:
  void Write(const std::string& base, const std::string& first, const std::string& second) {
    WriteFile(PathOf("base.rdb"), base);
    WriteFile(PathOf("1.aof"), first);
    WriteFile(PathOf("2.aof"), second);
  }

  absl::StatusOr<std::vector<FileSummary>> Read() {
    const Manifest manifest{.base = Part{"base.rdb", 1},
                            .increments = {{"1.aof", 1}, {"2.aof", 2}},
                            .history = {{"gone.aof", 1}}};
    io::PosixFileSystem files;
    return ReadLog(files, directory_.path(), manifest, {}, recorder_);
  }

  std::string PathOf(std::string_view name) const { return directory_.path() / name; }

  TempDirectory directory_;
  Recorder recorder_;
};

TEST_F(LogReaderTest, ReadsTheBaseAndThenEachIncrement) {
  Write(Rdb(), Resp({"a"}), Framed(Resp({"b"})));
  const auto summaries = Read();
  ASSERT_EQ(summaries.status(), absl::OkStatus());
  EXPECT_THAT(recorder_.events,
              ElementsAre("start", "lua: return 1", "k=v", "start", "a", "start", "b"));
  ASSERT_EQ(summaries->size(), 3);
  EXPECT_EQ(summaries->back().path, PathOf("2.aof"));
}

TEST_F(LogReaderTest, AFileMayBeTornIfTheLaterOnesAreEmpty) {
  Write(Rdb(), Resp({"a"}) + "*1", "");
  const auto summaries = Read();
  ASSERT_EQ(summaries.status(), absl::OkStatus());
  EXPECT_EQ(summaries->at(1).good_bytes, 11);
  EXPECT_EQ(summaries->at(1).size_bytes, 13);
}

TEST_F(LogReaderTest, OrHaveOnlyTheirOpeningFrame) {
  Write(Rdb(), Resp({"a"}) + "*1", Framed(""));
  EXPECT_EQ(Read().status(), absl::OkStatus());
}

TEST_F(LogReaderTest, ATearBeforeMoreDataIsDamage) {
  Write(Rdb(), Resp({"a"}) + "*1", Resp({"b"}));
  EXPECT_EQ(Read().status(),
            absl::DataLossError(PathOf("1.aof") + ": damaged at offset 11: it is cut short, but "
                                                  "the log goes on in 2.aof"));
  EXPECT_EQ(recorder_.events.back(), "a");
}

TEST_F(LogReaderTest, AnEmptyOrErasedRdbIsDamage) {
  for (const std::size_t size : {0, 100}) {
    Write(std::string(size, '\0'), "", "");
    EXPECT_THAT(Read().status().ToString(),
                HasSubstr("DATA_LOSS: " + PathOf("base.rdb") + ": damaged at offset 0"));
  }
}

TEST_F(LogReaderTest, AMissingFileIsNotAFirstStart) {
  Write(Rdb(), "", "");
  std::filesystem::remove(PathOf("2.aof"));
  EXPECT_EQ(Read().status(), absl::FailedPreconditionError(
                                 PathOf("2.aof") + ": the manifest names it, but it is missing"));
}

TEST_F(LogReaderTest, NamesTheFileOfARefusedCommand) {
  Write(Rdb(), Resp({"a"}) + Resp({"refused"}), "");
  EXPECT_EQ(Read().status(),
            absl::OutOfRangeError(PathOf("1.aof") + ": the command at offset 11: no"));
}

}  // namespace
}  // namespace footfall::aof
