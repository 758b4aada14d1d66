// Random visits and questions, against exact sets that are put through the plain sketch.
#include <algorithm>
#include <map>
#include <random>

#include <fmt/format.h>

#include "base/glob.h"
#include "data/calendar/day.h"
#include "unit/data/series/standby.h"

namespace footfall::test {
namespace {

class RowsModelTest : public StandbyTest, public testing::WithParamInterface<int> {
 protected:
  using Day = calendar::Day;
  using Labels = std::map<std::string, std::string>;

  struct ExactVisit {
    Day day;
    std::string visitor;
    Labels labels;
  };
  struct Question {
    std::string period() const { return Label(days.first) + ".." + Label(days.last); }

    calendar::Days days;
    std::multimap<std::string, std::pair<std::string, std::string>>
        filters;  // WHERE or LIKE, and the text.
  };
  struct Total {
    hll::Sketch visitors;
    std::int64_t views = 0;
  };

  bool overflows() const { return GetParam() % 2 == 0; }

  void SetUp() override {
    UsePolicies({overflows() ? "uv* keep-days 9 keep-weeks 9 keep-months 3 max-values 25"
                             : "uv* keep-days 9 keep-weeks 9 keep-months 3"});
    SetTime("2026-11-07 20:00");
    RestartBoth();
  }

  int Below(int limit) { return static_cast<int>(random_() % limit); }
  std::string SomeDimension() { return std::array{"page", "page", "source", "device"}[Below(4)]; }
  std::string SomeValue(const std::string& dimension) {
    return fmt::format("{}{}", dimension[0], Below(1 + Below(dimension == "page" ? 300 : 4)));
  }

  void AddVisits(int count) {
    const Day day = today_ - (Below(4) == 0 ? Below(15) : 0);
    std::vector<Words> commands;
    for (; count > 0; --count) {
      ExactVisit& visit =
          visits_.emplace_back(ExactVisit{day, std::to_string(Below(1 + Below(20'000)))});
      for (int left = Below(6); left > 0; --left) {
        const std::string dimension = SomeDimension();
        visit.labels[dimension] = SomeValue(dimension);
      }
      Words& command = commands.emplace_back(Words{"UV.VISIT", "uv", Label(day), visit.visitor});
      for (const auto& [dimension, value] : visit.labels)
        command.insert(command.end(), {dimension, value});
    }
    EXPECT_THAT(client_->SendBatch(commands), testing::Each(Ok()));
  }

  Question SomeQuestion() {
    const Day start = today_ - Below(Below(2) == 0 ? 9 : 40);
    const auto unit = static_cast<calendar::Unit>(Below(3));
    Question question{{Around(start, unit).first, Around(start + Below(12), unit).last}};
    for (int left = Below(4); left > 0; --left) {
      const std::string dimension = SomeDimension();
      const std::string value = Below(8) == 0 ? "(none)" : SomeValue(dimension);
      question.filters.insert(
          {dimension, Below(3) == 0 ? std::pair{"LIKE", value + '*'} : std::pair{"WHERE", value}});
    }
    return question;
  }

  static std::string ValueOf(const ExactVisit& visit, const std::string& dimension) {
    const auto found = visit.labels.find(dimension);
    return found == visit.labels.end() ? "(none)" : found->second;
  }

  static bool Passes(const ExactVisit& visit, const Question& question) {
    return question.days.Contains(visit.day) &&
           std::ranges::all_of(question.filters, [&](const auto& filter) {
             const std::string value = ValueOf(visit, filter.first);
             const auto [first, last] = question.filters.equal_range(filter.first);
             return std::any_of(first, last, [&](const auto& each) {
               const auto& [kind, text] = each.second;
               return kind == "WHERE" ? text == value
                                      : value != "(none)" && GlobMatches(text, value);
             });
           });
  }

  std::map<std::string, Total> TotalsBy(const std::string& dimension,
                                        const Question& question) const {
    std::map<std::string, Total> totals;
    for (const ExactVisit& visit : visits_) {
      if (!Passes(visit, question)) continue;
      Total& total = totals[ValueOf(visit, dimension)];
      total.visitors.Raise(hll::Hash(visit.visitor), 0);
      ++total.views;
    }
    return totals;
  }

  Reply AskBoth(std::string line, const Question& question) {
    for (const auto& [dimension, filter] : question.filters)
      line += fmt::format(" {} {} {}", filter.first, dimension, filter.second);
    Reply reply = Run(line);
    EXPECT_EQ(standby_->CatchUp().Run(line), reply) << line;
    return reply;
  }

  void CheckCount(const Question& question) {
    const Reply count = AskBoth("UV.COUNT uv " + question.period(), question);
    if (overflows() && count.text.starts_with("INCOMPLETE")) return;
    const bool has_visits = !TotalsBy("", {question.days}).empty();
    const auto exact = static_cast<std::int64_t>(TotalsBy("", question)["(none)"].visitors.Count());
    EXPECT_EQ(count, has_visits ? Integer(exact) : Null());
  }

  void CheckBreakdown(const Question& question) {
    const std::string dimension = SomeDimension();
    const std::size_t limit = Below(3) == 0 ? 0 : Below(30);
    const std::size_t column = 1 + Below(2);
    const Reply reply =
        AskBoth(fmt::format("UV.BREAKDOWN uv {} {} LIMIT {} ORDER {}", question.period(), dimension,
                            limit, column == 1 ? "VISITORS" : "VIEWS"),
                question);
    if (reply.text.starts_with("ERR the views") ||
        (overflows() && reply.text.starts_with("INCOMPLETE")))
      return;
    ASSERT_EQ(reply.type, '*') << reply;

    const bool has_views = reply.elements.empty() || reply.elements[0].elements.at(2) != Null();
    std::vector<Reply> exact;
    for (auto& [value, total] : TotalsBy(dimension, question)) {
      exact.push_back(
          Array({Bulk(value), Integer(static_cast<std::int64_t>(total.visitors.Count())),
                 has_views ? Integer(total.views) : Null(), Bulk("ok")}));
    }
    if (overflows()) return CheckLinesThatAreOk(reply.elements, exact);
    std::ranges::stable_sort(exact, std::greater(),
                             [&](const Reply& line) { return line.elements[column].integer(); });
    if (limit != 0 && exact.size() > limit) exact.resize(limit);
    EXPECT_EQ(reply, Array(exact));
    exact_lines_ += exact.size();
  }

  void CheckLinesThatAreOk(const std::vector<Reply>& lines, const std::vector<Reply>& exact) {
    for (const Reply& line : lines) {
      if (line.elements.at(3) != Bulk("ok")) {
        ++partial_lines_;
      } else if (line.elements[0] != Bulk("(other)")) {
        EXPECT_THAT(exact, testing::Contains(line));
        ++exact_lines_;
      }
    }
  }

  std::mt19937_64 random_{static_cast<std::uint64_t>(GetParam())};
  Day today_{2026, 11, 7};
  std::vector<ExactVisit> visits_;
  std::size_t exact_lines_ = 0;
  std::size_t partial_lines_ = 0;
};

TEST_P(RowsModelTest, EveryAnswerIsThatOfExactSetsOrSaysThatItIsNot) {
  for (int round = 0; round < 60 / kThinning && !HasFailure(); ++round) {
    AddVisits(Below(5) == 0 ? 2500 : Below(200));
    const int days = Below(kThinning + 1);
    today_ += days;
    PassDays(days);
    if (Below(4) == 0) TidyRows();
    if (Below(12) == 0) Rewrite();
    if (Below(8) == 0) RestartBoth();

    for (int left = 5; left > 0; --left) {
      const Question question = SomeQuestion();
      SCOPED_TRACE(question.period() + " on " + Label(today_));
      if (Run("UV.COUNT uv " + question.period()).text.starts_with("EXPIRED")) continue;
      CheckCount(question);
      CheckBreakdown(question);
    }
  }
  EXPECT_GT(exact_lines_, 200 / kThinning);
  EXPECT_EQ(partial_lines_ > 0, overflows());
}

INSTANTIATE_TEST_SUITE_P(Seeds, RowsModelTest, testing::Range(1, 5));

}  // namespace
}  // namespace footfall::test
