#include <string>
#include <vector>

#include "http/fixture.h"

namespace footfall::test {
namespace {

class RankingTest : public HttpTest {
 protected:
  // The names on that page of the ranking of November, in order.
  Words Ranked(std::string_view parameters = "") const {
    constexpr std::string_view kField = R"({"name":")";
    const std::string body = Get(fmt::format("/api/ranking?period=2026-11{}", parameters)).body;
    Words names;
    for (std::size_t at = body.find(kField); at != body.npos; at = body.find(kField, at)) {
      at += kField.size();
      names.push_back(body.substr(at, body.find('"', at) - at));
    }
    return names;
  }

  void AddFourSeries() const {
    Run("UV.ADD {s}:old 2025-03-04 ann bob cyd dee");
    Run("UV.ADD {s}:one 2026-11-06 ann");
    Run("UV.ADD {s}:one 2026-11-07 ann");
    Run("UV.ADD {s}:also-one 2026-11-07 bob");
    Run("UV.ADD {s}:two 2026-11-06 ann bob");
  }

  const Words in_order_ = {"{s}:two", "{s}:also-one", "{s}:one", "{s}:old"};
};

TEST_F(RankingTest, SeriesGoByVisitorsAndQuietOnesComeLast) {
  Start();
  AddFourSeries();
  EXPECT_EQ(Ranked(), in_order_);
  EXPECT_EQ(Ranked("&search=S"), in_order_);
  EXPECT_THAT(
      Get("/api/ranking?period=2026-11-06..2026-11-07").body,
      testing::HasSubstr(
          R"("visitors":2,"low":2,"high":2,"views":null,"expired-days":0,)"
          R"("last-day":"2026-11-06","trend":[["2026-11-06",2,null,"ok"],["2026-11-07",null,)"));
  EXPECT_EQ(Get("/api/ranking?period=soon").status, 400);
  EXPECT_EQ(Get("/api/ranking?page=0").status, 400);
}

TEST_F(RankingTest, ADamagedSeriesHasItsErrorAndTheRestAreRanked) {
  Start();
  AddFourSeries();
  Run("PFADD {s}:old:20261106 ann");
  Run("SET {s}:old:20261107 text");
  EXPECT_EQ(Ranked(), in_order_);
  EXPECT_THAT(Get("/api/ranking?period=2026-11").body, testing::HasSubstr(R"("error":"WRONGTYPE)"));
}

TEST_F(RankingTest, ASeriesWithExpiredDaysRanksByWhatIsLeft) {
  Start();
  AddFourSeries();
  Run("UV.ADD {s}:old 2020-01-01 ann");
  Run("UV.POLICY SET {s}:old keep-days 1");
  Run("UV.POLICY APPLY {s}:old");
  Run("UV.ADD {s}:old * ann bob cyd");
  for (const char* search : {"", "s"}) {
    EXPECT_THAT(Get(fmt::format("/api/ranking?period=all&search={}", search)).body,
                testing::HasSubstr(
                    R"([{"name":"{s}:old","id":"%7Bs%7D:old","visitors":3,"low":3,"high":null,)"));
  }
}

TEST_F(RankingTest, AClusterRanksWhatASearchFindsInAnyLetterCase) {
  Start(
      fmt::format("--cluster-enabled yes --cluster-group a 0-16383 127.0.0.1:{}", server_.port()));
  AddFourSeries();
  EXPECT_EQ(Ranked(), in_order_);
  EXPECT_EQ(Ranked("&search=S%7D:"), in_order_);
  Run("UV.ADD {t}:ÉtÉ 2026-11-06 ann");
  Run("UV.ADD {t}:éTé 2026-11-06 ann bob");
  EXPECT_EQ(Ranked("&search=%C3%A9t"), (Words{"{t}:éTé", "{t}:ÉtÉ"}));
}

TEST_F(RankingTest, ASearchIgnoresCaseInAnyAlphabet) {
  Start();
  for (const char* name : {"Ärger", "ДОМ", "a.c", "abc", R"("\xffÄrger")"})
    Run(fmt::format("UV.ADD {} 2026-11-06 ann", name));
  EXPECT_EQ(Ranked("&search=%C3%A4RGER"), (Words{"Ärger", "�Ärger"}));
  EXPECT_EQ(Ranked("&search=%D0%B4%D0%BE%D0%BC"), Words{"ДОМ"});
  EXPECT_EQ(Ranked("&search=a.c"), Words{"a.c"});
  EXPECT_EQ(Ranked("&search=%FF"), Words{"�Ärger"});
}

TEST_F(RankingTest, ThePagesGoOnPastAHundredThousandSeries) {
  constexpr int kSeries = 100'001;
  Start();
  std::vector<Words> writes;
  writes.reserve(kSeries + 1);
  for (int n = 0; n < kSeries; ++n)
    writes.push_back({"PFADD", fmt::format("s{:06}:20250304", n), "ann"});
  writes.push_back({"PFADD", "s100000:20261107", "ann"});
  server_.Connect().Pipeline(writes);
  EXPECT_EQ(Ranked().front(), "s100000");
  EXPECT_EQ(Ranked("&page=2001"), Words{"s099999"});
}

}  // namespace
}  // namespace footfall::test
