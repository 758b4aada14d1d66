// UV.IMPORT, UV.REPLACE and UV.IMPORTED, as the importer sends them and as it never would.
#include "sketch/hll/redis_bytes.h"
#include "sketch/rows/table.h"
#include "unit/data/series/fixture.h"

namespace footfall::test {
namespace {

using testing::StartsWith;

class ImportCommandTest : public SeriesTest {
 protected:
  // One more line of a file, by Ann.
  static Words NextLine(std::uint64_t lines_before) {
    rows::Visit visit{hll::Hash("ann"), {{"page", "/"}}};
    hll::Sketch sketch;
    sketch.Raise(visit.visitor, 3000);
    std::string bytes;
    visit.AppendTo(bytes);
    bytes += rows::Bookmark{.day = static_cast<std::uint32_t>(calendar::Day(2026, 11, 7).number()),
                            .lines = lines_before + 1,
                            .lines_before = lines_before,
                            .views = lines_before + 1}
                 .Encode();
    return {"UV.IMPORT",         "uv", "2026-11-07", "Asia/Shanghai 0 0",
            hll::Encode(sketch), "1",  bytes,        "TIMED"};
  }
};

TEST_F(ImportCommandTest, ABatchIsTakenOnlyIfItGoesOnFromTheStoredBookmark) {
  EXPECT_THAT(client_->RunWords(NextLine(1)).text, StartsWith("CHANGED"));
  EXPECT_EQ(client_->RunWords(NextLine(0)), Ok());
  EXPECT_THAT(client_->RunWords(NextLine(0)).text, StartsWith("CHANGED"));
  Rewrite();
  Restart();
  EXPECT_EQ(client_->RunWords(NextLine(1)), Ok());
  EXPECT_EQ(Ask("UV.IMPORTED uv today", "views"), "2");
  EXPECT_EQ(Ask("UV.BREAKDOWN uv today page"), R"([["/",1,2,"ok"]])");
  Run("UV.DEL uv today");
  EXPECT_EQ(Ask("UV.IMPORTED uv today"), R"({"has-visitors":0,"views":0,"bookmarks":""})");
}

TEST_F(ImportCommandTest, ABadBatchReplacesNothing) {
  Run("UV.ADD uv * bob");
  const Contents before = ContentsOf(*server_);
  const std::pair<int, std::string> faults[] = {
      {2, "2026-11-06"}, {3, "UTC 0 0"}, {4, "text"}, {4, hll::Encode(hll::Sketch())},
      {5, "-1"},         {6, "V"},       {6, ""},     {7, "SOON"}};
  for (const auto& [index, word] : faults) {
    Words command = NextLine(0);
    command[0] = "UV.REPLACE";
    command[index] = word;
    EXPECT_EQ(client_->RunWords(command).type, '-') << index;
  }
  for (const Words& interval : {Words{"HOUR"}, Words{"HOUR", "0", NextLine(0)[4], "1"}}) {
    Words command = NextLine(0);
    command[0] = "UV.REPLACE";
    command.insert(command.end(), interval.begin(), interval.end());
    EXPECT_THAT(client_->RunWords(command).text, StartsWith("ERR expected HOUR"));
  }
  EXPECT_EQ(ContentsOf(*server_), before);
}

}  // namespace
}  // namespace footfall::test
