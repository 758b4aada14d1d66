#include <random>

#include "base/glob.h"
#include "data/series/policy_list.h"
#include "unit/data/series/fixture.h"

namespace footfall::test {
namespace {

using testing::HasSubstr;

class PolicyCommandTest : public SeriesTest {
 protected:
  // Each as "GLOB KEEP-DAYS".
  std::string Policies() {
    std::string text;
    for (const Reply& policy : Run("UV.POLICY LIST").elements) {
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", policy.elements.at(1).text,
                          Json(policy.elements.at(7)));
    }
    return text;
  }
};

TEST_F(PolicyCommandTest, ANewPolicyCopiesTheOneThatItNarrowsAndGoesBeforeIt) {
  EXPECT_EQ(Run("UV.POLICY SET uv:{shop}* KEEP-DAYS 90 keep-weeks none"), Ok());
  EXPECT_EQ(Run("UV.POLICY SET other* keep-days 1"), Ok());
  EXPECT_EQ(Policies(), "uv:{shop}* 90, uv* 7, short* 2, dash* null, other* 1");
  EXPECT_EQ(
      Json(Run("UV.POLICY LIST").elements.at(0)),
      R"({"match":"uv:{shop}*","time-zone":"Asia/Shanghai","day-format":"%Y%m%d","keep-days":90,)"
      R"("keep-weeks":null,"keep-months":3,"all-time":1,"count-views":1,"keep-hours":null,)"
      R"("keep-minutes":null,"max-values":100000,"max-rows":1000000,)"
      R"("precision":"standard","identity":null,"id-key-fingerprint":null})");
  EXPECT_EQ(Ask("UV.POLICY DEL uv:{shop}*"), "1");
  EXPECT_EQ(Ask("UV.POLICY DEL uv:{shop}*"), "0");
  EXPECT_EQ(Ask("UV.INFO uv:{shop}", "keep-days"), "7");
}

TEST_F(PolicyCommandTest, ABadPolicySaysWhyAndChangesNothing) {
  const std::pair<const char*, const char*> cases[] = {
      {"SET uv* keep-days 0", "expected 1 to 36600"},
      {"SET uv* keep-days none", "needs keep-days"},
      {"SET uv* keep-days 9 colour red", R"(has no key "colour")"},
      {"SET uv* keep-days 9 keep-days 8", "given twice"},
      {"SET uv* keep-days 9 all-time", "has no value"},
      {"SET uv* time-zone Mars/Olympus", "unknown time zone"},
      {"SET '' keep-days 9", "needs a glob"},
      {"APPLY nothing*", "no policy has the glob"},
  };
  for (const auto& [words, reason] : cases)
    EXPECT_THAT(ErrorOf(fmt::format("UV.POLICY {}", words)), HasSubstr(reason));
  EXPECT_EQ(Policies(), "uv* 7, short* 2, dash* null");
}

TEST_F(PolicyCommandTest, TheLaterOfAnEditAndACommandWins) {
  Run("SET flushes-the-aof 1");
  UsePolicies({"uv* keep-days 7", "short* keep-days 2"});
  Restart();
  Run("UV.POLICY SET uv* keep-days 30");
  Run("UV.POLICY DEL short*");
  Restart();
  EXPECT_EQ(Policies(), "uv* 30, dash* null");
  UsePolicies({});
  Restart();
  UsePolicies({"uv* keep-days 7", "short* keep-days 2"});
  Restart();
  EXPECT_EQ(Policies(), "uv* 30, dash* null");
  UsePolicies({"*:x keep-days 1", "uv* keep-days 8", "short* keep-days 3"});
  Restart();
  EXPECT_EQ(Policies(), "*:x 1, dash* null, uv* 8, short* 3");
  UsePolicies({"short* keep-days 3", "uv* keep-days 8", "*:x keep-days 1"});
  Restart();
  EXPECT_EQ(Policies(), "short* 3, dash* null, uv* 8, *:x 1");
}

TEST_F(PolicyCommandTest, KeepingLongerMovesOnlyThePolicysOwnDeadlines) {
  for (const char* line : {"UV.ADD uv * ann", "UV.ADD uv 2026-10-28 ann",
                           "UV.ADD uv 2026-11-06 ann", "EXPIRE uv:20261106 60"})
    Run(line);
  Run("UV.POLICY SET uv* keep-days 10 keep-months 4 keep-weeks none");
  Restart();
  EXPECT_EQ(DeadlineOf("uv:20261107"), "2026-11-18 00:00");
  EXPECT_EQ(DeadlineOf("pv:20261107"), "2026-11-18 00:00");
  EXPECT_EQ(DeadlineOf("uv:month:202610"), "2027-03-01 00:00");
  EXPECT_EQ(DeadlineOf("uv:week:2026W44"), "2026-11-30 00:00");
  EXPECT_EQ(DeadlineOf("uv:20261106"), "2026-11-07 10:01");
}

TEST_F(PolicyCommandTest, AnEditThatKeepsLongerSavesTheDaysThatCameDueMeanwhile) {
  Run("UV.ADD short * ann");
  SetTime("2026-11-20 10:00");
  UsePolicies({"short* keep-days 30 count-views yes"});
  Restart();
  EXPECT_EQ(Ask("UV.TREND short 2026-11-07 DAY"), R"([["2026-11-07",1,1,"ok"]])");
}

TEST_F(PolicyCommandTest, KeepingForLessRemovesNothingUntilItIsApplied) {
  for (const char* line : {"UV.ADD uv * ann", "UV.ADD uv 2026-11-02 bob bob",
                           "PFADD uv:20261001 cy", "SET uv:20261002 text"})
    Run(line);
  Run("UV.POLICY SET uv* keep-days 2");
  EXPECT_EQ(DeadlineOf("uv:20261102"), "2026-11-10 00:00");
  EXPECT_EQ(Ask("UV.POLICY APPLY uv*"), "5");
  EXPECT_EQ(Ask("UV.POLICY APPLY uv*"), "0");
  Restart();
  EXPECT_EQ(DeadlineOf("pv:20261107"), "2026-11-10 00:00");
  EXPECT_EQ(Ask("EXISTS uv:20261102 pv:20261102 uv:20261001 uv:20261002"), "1");
  EXPECT_EQ(Ask("UV.TREND uv 2026-11 MONTH"), R"([["2026-11",2,3,"partial"]])");
  EXPECT_EQ(Ask("PFCOUNT uv:month:202610"), "1");
}

TEST_F(PolicyCommandTest, ANewTimeZoneAppliesToTheVeryNextVisit) {
  SetTime("2026-11-07 07:00");
  Run("UV.ADD uv * ann");
  Run("UV.ADD uv * ann");
  Run("UV.POLICY SET uv* time-zone UTC");
  Run("UV.ADD uv * bob");
  EXPECT_EQ(Ask("MGET pv:20261107 pv:20261106"), R"(["2","1"])");
}

TEST(PolicyListTest, ItsIndexFindsTheFirstThatMatches) {
  std::mt19937 random(2);
  const auto some_text = [&](std::initializer_list<const char*> pieces, unsigned most) {
    std::string text;
    for (auto count = 1 + random() % most; count > 0; --count)
      text += pieces.begin()[random() % pieces.size()];
    return text;
  };
  int matches = 0;
  for (int round = 0; round < 30; ++round) {
    std::vector<calendar::Policy> policies(1 + round * 4);
    for (auto& policy : policies)
      policy.match = some_text({"uv:", "{a}", "ab", "b", "*", "*b:", "?", "[ab]", "\\a"}, 5);
    const series::PolicyList list(policies);
    for (int each = 0; each < 300; ++each) {
      const std::string name = some_text({"uv:", "{a}", "ab", "b:", "a"}, 5);
      const auto first = std::ranges::find_if(
          policies, [&](const auto& policy) { return GlobMatches(policy.match, name); });
      ASSERT_EQ(list.IndexFor(name), first - policies.begin()) << name;
      matches += first != policies.end() ? 1 : 0;
    }
  }
  EXPECT_GT(matches, 1000);
}

}  // namespace
}  // namespace footfall::test
