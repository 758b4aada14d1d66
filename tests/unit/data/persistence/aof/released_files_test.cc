// Files written by released versions, which every later one must load. Never change them: a new
// format adds a folder.
#include <filesystem>

#include "sketch/hll/redis_bytes.h"
#include "support/paths.h"
#include "support/temp_directory.h"
#include "unit/data/persistence/aof/fixture.h"

namespace footfall::test {
namespace {

std::string SketchOfNumberedVisitors(int count) {
  hll::Sketch sketch;
  for (int i = 0; i < count; ++i) sketch.Raise(hll::Hash(fmt::format("v{}", i)), 3000);
  return hll::Encode(sketch);
}

class ReleasedFilesTest : public LogTest {
 protected:
  void Given(const std::filesystem::path& release) {
    const std::filesystem::path folder =
        std::filesystem::path(SourcePath("tests/fixtures")) / release;
    for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
      const std::filesystem::path name = file.path().lexically_relative(folder);
      if (file.is_regular_file()) {
        disk_->Put("d" / name, ReadFile(file.path()));
      }
    }
  }

  void ExpectDataOfVersion01() {
    EXPECT_EQ(Run("DBSIZE"), Integer(5));
    EXPECT_EQ(Run("GET {home}:dense"), Bulk(SketchOfNumberedVisitors(5000)));
    EXPECT_EQ(Run("PFCOUNT {home}:sparse"), Integer(3));
    EXPECT_EQ(Run("PFADD {home}:sparse ann bob cy"), Integer(0));
    EXPECT_EQ(Run("PEXPIRETIME {home}:sparse"), Integer(4'102'444'800'000));
    EXPECT_EQ(Run("PFCOUNT {home}:week"), Run("PFCOUNT {home}:dense {home}:sparse"));
    EXPECT_THAT(Run("GET text").text, testing::MatchesRegex("(ab){50}"));
    EXPECT_EQ(Run("GET views"), Bulk("42"));
    EXPECT_EQ(Run("EVALSHA a40f047cf3654996c7419c59f361daf55da6116a 0"), Bulk("based"));
    EXPECT_EQ(Run("EVALSHA 52ba46d6e15eaa8ab0ada8851fd032fb009aee4d 0"), Bulk("logged"));
    Run("SELECT 3");
    EXPECT_EQ(Run(R"(GET "bin\x00\r\n")"), Bulk({"\xff\0\r\n", 4}));
  }
};

TEST_F(ReleasedFilesTest, TheSnapshotOfVersion01Loads) {
  Given("0.1");
  LeaveOnlyTheSnapshot();
  Start();
  ExpectDataOfVersion01();
}

TEST_F(ReleasedFilesTest, BothOfVersion01LoadWithTheLogOffOrOn) {
  Given("0.1");
  for (const bool appendonly : {false, true, true}) {
    settings_.appendonly = appendonly;
    Start();
    ExpectDataOfVersion01();
  }
}

TEST_F(ReleasedFilesTest, TheLogOfVersion01Loads) {
  Given("0.1");
  ASSERT_TRUE(disk_->Remove("d/dump.rdb").ok());
  Start();
  ExpectDataOfVersion01();
}

}  // namespace
}  // namespace footfall::test
