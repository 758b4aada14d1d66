// Random visits and questions at high precision, against exact sets.
#include <algorithm>
#include <map>
#include <random>
#include <set>

#include <fmt/format.h>

#include "data/calendar/day.h"
#include "unit/data/series/standby.h"

namespace footfall::test {
namespace {

class PrecisionModelTest : public StandbyTest, public testing::WithParamInterface<int> {
 protected:
  using Day = calendar::Day;
  using Days = calendar::Days;
  using People = std::set<int>;

  struct PageView {
    Day day;
    int visitor;
    int page;
  };
  static constexpr int kAnyPage = -1;

  void SetUp() override {
    UsePolicies({"uv* precision high keep-days 9 keep-weeks 30 keep-months 9 all-time yes"});
    SetTime("2026-11-07 20:00");
    RestartBoth();
  }

  int Below(int limit) { return static_cast<int>(random_() % limit); }
  static std::string PeriodOf(Days days) { return Label(days.first) + ".." + Label(days.last); }
  static std::string FilterOf(int page) {
    return page == kAnyPage ? "" : fmt::format(" WHERE page /{}", page);
  }
  static std::string ThreeTimes(std::size_t count) { return fmt::format("{0},{0},{0}", count); }

  void AddVisits(int count) {
    const Day day = today_ - (Below(4) == 0 ? Below(15) : 0);
    std::vector<Words> commands;
    for (; count > 0; --count) {
      const PageView& view =
          views_.emplace_back(PageView{day, Below(1 + Below(14'000)), Below(1 + Below(6))});
      commands.push_back({"UV.VISIT", "uv", Label(day), std::to_string(view.visitor), "page",
                          fmt::format("/{}", view.page)});
    }
    EXPECT_THAT(client_->SendBatch(commands), testing::Each(Ok()));
  }

  People VisitorsOf(Days days, int page = kAnyPage) const {
    People people;
    for (const PageView& view : views_) {
      if (days.Contains(view.day) && (page == kAnyPage || page == view.page))
        people.insert(view.visitor);
    }
    return people;
  }
  static People Keeping(People people, const People& others, bool those_in_others) {
    std::erase_if(people, [&](int each) { return others.contains(each) != those_in_others; });
    return people;
  }
  People NewcomersOf(Days days, int page) const {
    return Keeping(VisitorsOf(days, page), VisitorsOf({calendar::kFirstDay, days.first - 1}),
                   false);
  }

  Reply AskBoth(const std::string& line) {
    Reply reply = Run(line);
    EXPECT_EQ(standby_->CatchUp().Run(line), reply) << line;
    return reply;
  }

  void CheckCounts(Days days, int page) {
    const std::string question = "uv " + PeriodOf(days) + FilterOf(page);
    const People people = VisitorsOf(days, page);
    EXPECT_EQ(AskBoth("UV.COUNT " + question), Integer(std::ssize(people)));
    EXPECT_EQ(Ask("UV.REPORT " + question, "exact"), "1");
    const std::size_t fresh = NewcomersOf(days, page).size();
    EXPECT_THAT(Json(AskBoth("UV.NEW " + question)),
                testing::StartsWith(
                    fmt::format(R"({{"new":{0},"low":{0},"high":{0},"exact":1,"returning":{1},)",
                                fresh, people.size() - fresh)));
    const People others = VisitorsOf(calendar::kAllTime.days(), 1);
    const std::size_t both = Keeping(people, others, true).size();
    EXPECT_EQ(
        Json(AskBoth("UV.OVERLAP " + question + " uv all WHERE page /1")),
        fmt::format(R"({{"both":{0},"low":{0},"high":{0},"only-a":{1},"only-b":{2},"exact":1}})",
                    both, people.size() - both, others.size() - both));
  }

  void CheckRows(Days days) {
    for (const Reply& line : AskBoth("UV.BREAKDOWN uv " + PeriodOf(days) + " page").elements) {
      const int page = line.elements.at(0).text.back() - '0';
      EXPECT_EQ(line.elements.at(1), Integer(std::ssize(VisitorsOf(days, page))));
    }
    People left = VisitorsOf(days);
    Words steps;
    for (const int page : {0, 2, 1}) {
      left = Keeping(left, VisitorsOf(days, page), true);
      steps.push_back(fmt::format(R"(["/{}",{}])", page, ThreeTimes(left.size())));
    }
    EXPECT_EQ(Json(AskBoth("UV.FUNNEL uv " + PeriodOf(days) + " page /0 /2 /1")),
              fmt::format("[{}]", fmt::join(steps, ",")));
  }

  void CheckCohorts(Days days, calendar::Unit unit, int page, bool are_new) {
    Words cohorts;
    const Day last = std::min(days.last, today_);
    for (Day day = days.first; day <= last; day = StartAfter(day, unit, 1)) {
      const People cohort =
          are_new ? NewcomersOf(Around(day, unit), page) : VisitorsOf(Around(day, unit), page);
      Words cells;
      for (Day later = StartAfter(day, unit, 1); later <= last;
           later = StartAfter(later, unit, 1)) {
        const People back = Keeping(cohort, VisitorsOf(Around(later, unit), page), true);
        cells.push_back(fmt::format("[{}]", ThreeTimes(back.size())));
      }
      cohorts.push_back(
          fmt::format(R"(["{}",{},[{}]])", Label(day, unit), cohort.size(), fmt::join(cells, ",")));
    }
    EXPECT_EQ(Json(AskBoth(fmt::format("UV.RETENTION uv {} {}{}{}", PeriodOf(days),
                                       unit == calendar::Unit::kDay ? "DAY" : "WEEK",
                                       are_new ? " NEW" : "", FilterOf(page)))),
              fmt::format("[{}]", fmt::join(cohorts, ",")));
  }

  void CheckWindows() {
    for (Day day = today_ - 3;
         const Reply& step : AskBoth("UV.TREND uv 4d DAY WINDOW 5d").elements) {
      if (const People people = VisitorsOf({day - 4, day}); !people.empty()) {
        EXPECT_EQ(step.elements.at(1), Integer(std::ssize(people)));
      }
      ++day;
    }
  }

  std::mt19937_64 random_{static_cast<std::uint64_t>(GetParam())};
  Day today_{2026, 11, 7};
  std::vector<PageView> views_;
};

TEST_P(PrecisionModelTest, EveryAnswerIsExactThroughRollUpsCrashesRewritesAndAReplica) {
  for (int round = 0; round < 28 / kThinning && !HasFailure(); ++round) {
    const int passed = Below(kThinning + 2);
    today_ += passed;
    PassDays(passed);
    AddVisits(Below(5) == 0 ? 2500 : 100 + Below(200));
    if (Below(4) == 0) TidyRows();
    if (Below(8) == 0) Rewrite();
    if (Below(6) == 0) RestartBoth();

    const auto unit = Below(2) == 0 ? calendar::Unit::kDay : calendar::Unit::kWeek;
    const Day start = today_ - Below(unit == calendar::Unit::kDay ? 9 : 30);
    const Days days{Around(start, unit).first, Around(today_, unit).last};
    const int page = Below(2) == 0 ? kAnyPage : Below(6);
    SCOPED_TRACE(PeriodOf(days) + FilterOf(page) + " on " + Label(today_));
    if (VisitorsOf(days).empty()) continue;
    CheckCounts(days, page);
    CheckRows(days);
    CheckCohorts(days, unit, page, /*are_new=*/Below(2) == 0);
    CheckWindows();
  }
  // At standard precision, so many would not all be told apart.
  EXPECT_GT(VisitorsOf(calendar::kAllTime.days()).size(), 1000);
}

INSTANTIATE_TEST_SUITE_P(Seeds, PrecisionModelTest, testing::Range(1, 4));

}  // namespace
}  // namespace footfall::test
