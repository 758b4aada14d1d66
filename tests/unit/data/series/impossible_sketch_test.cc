// Sketches that are well formed, but that no visitors can have given.
#include <algorithm>

#include "sketch/hll/redis_bytes.h"
#include "unit/data/series/fixture.h"

namespace footfall::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

// That many registers have the rank, and the rest are empty.
std::string SketchWithRank(std::uint8_t rank, std::size_t count = hll::kRegisterCount) {
  hll::Ranks ranks{};
  std::fill_n(ranks.begin(), count, rank);
  return hll::Encode(hll::Sketch::Dense({}, ranks));
}

using ImpossibleSketchTest = SeriesTest;

TEST_F(ImpossibleSketchTest, AMergeIsRefusedAndChangesNothing) {
  Run("UV.ADD uv * ann");
  const Contents before = ContentsOf(*server_);
  for (const std::string& sketch :
       {SketchWithRank(63), SketchWithRank(52, 1), SketchWithRank(51), SketchWithRank(50),
        SketchWithRank(36), SketchWithRank(51, 8192)}) {
    for (const char* time : {"*", "2026-10-01"}) {
      EXPECT_THAT(client_->RunWords({"UV.MERGE", "uv", time, SketchWithRank(1, 5), sketch}).text,
                  StartsWith("ERR invalid sketch: its registers"));
    }
  }
  EXPECT_EQ(ContentsOf(*server_), before);
}

TEST_F(ImpossibleSketchTest, MergesCannotAddUpToOne) {
  Reply reply = Ok();
  hll::Ranks ranks{};
  for (std::size_t first = 0; first < hll::kRegisterCount && reply == Ok(); first += 64) {
    ranks = {};
    std::fill_n(&ranks[first], 64, 50);
    reply = client_->RunWords({"UV.MERGE", "uv", "*", hll::Encode(hll::Sketch::Dense({}, ranks))});
  }
  EXPECT_THAT(reply.text, StartsWith("ERR invalid sketch: it would make"));
  EXPECT_EQ(Run("UV.COUNT uv today").type, ':');
}

TEST_F(ImpossibleSketchTest, TheHighestRankOfAHashIsTaken) {
  EXPECT_EQ(client_->RunWords({"UV.MERGE", "uv", "*", SketchWithRank(hll::kMaxHashedRank, 3)}),
            Ok());
  EXPECT_EQ(Ask("UV.COUNT uv today"), "3");
}

TEST_F(ImpossibleSketchTest, InADaysKeyItIsNamedAndNeverCountedUntilTheDayIsDeleted) {
  Run("UV.ADD uv * ann");
  client_->RunWords({"SET", "bad", SketchWithRank(63)});
  EXPECT_EQ(Run("PFMERGE uv:20261107 bad"), Ok());
  EXPECT_EQ(Run("PFCOUNT uv:20261107"), Integer(INT64_MAX));
  for (const char* line : {"UV.COUNT uv 7d", "UV.REPORT uv all", "UV.TREND uv 7d DAY",
                           "UV.SKETCH uv today", "UV.OVERLAP uv today uv 7d", "UV.ADD uv * bob"}) {
    EXPECT_THAT(ErrorOf(line), AllOf(StartsWith("INVALIDOBJ"), HasSubstr("uv:20261107"))) << line;
  }
  EXPECT_EQ(Ask("UV.DEL uv today"), "1");
  EXPECT_EQ(Ask("UV.COUNT uv 7d"), "null");
}

TEST_F(ImpossibleSketchTest, SuchADayIsLostRatherThanRolledUp) {
  Run("UV.ADD uv 2026-11-06 ann");
  client_->RunWords({"SET", "uv:20261107", SketchWithRank(51), "EX", "60"});
  PassDays(10);
  EXPECT_EQ(Ask("PFCOUNT uv:month:202611 uv:all"), "1");
  EXPECT_THAT(ErrorOf("UV.COUNT uv 2026-11"), HasSubstr("no longer kept: 2026-11-07."));
}

TEST_F(ImpossibleSketchTest, SuchARollUpSwallowsNoDay) {
  Run("UV.ADD uv * ann");
  client_->RunWords({"SET", "uv:month:202611", SketchWithRank(63)});
  PassDays(10);
  EXPECT_THAT(ErrorOf("UV.COUNT uv 2026-11"), StartsWith("INVALIDOBJ"));
  Run("DEL uv:month:202611");
  EXPECT_EQ(Ask("UV.COUNT uv 2026-11"), "1");
}

}  // namespace
}  // namespace footfall::test
