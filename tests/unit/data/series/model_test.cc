// Long runs on the fake clock, beside copies that never expire.
#include <map>
#include <random>

#include <fmt/format.h>

#include "data/calendar/day.h"
#include "unit/data/series/fixture.h"

namespace footfall::test {
namespace {

using calendar::Day;
using calendar::Label;
using calendar::Unit;

class SeriesModelTest : public SeriesTest {
 protected:
  Words WithVisitors(Words command, std::uint64_t most) {
    for (auto count = 1 + random_() % most; count > 0; --count) {
      command.push_back(std::to_string(random_() % 20'000));
    }
    return command;
  }

  // PFCOUNT of the copies of those days, or null if there is none.
  Reply CountCopies(calendar::Days days) {
    Words command = {"EXISTS"};
    for (Day day = days.first; day <= days.last; ++day) command.push_back("copy-" + Label(day));
    if (client_->RunWords(command) == Integer(0)) return Null();
    command[0] = "PFCOUNT";
    return client_->RunWords(command);
  }

  int Below(int limit) { return static_cast<int>(random_() % limit); }

  std::mt19937_64 random_{6};
};

TEST_F(SeriesModelTest, AYearKeepsItsMonthsWhoeverWroteTheDays) {
  UsePolicies(
      {"uv* time-zone America/Santiago keep-days 35 keep-weeks 13 keep-months 13 "
       "all-time yes count-views yes"});
  SetTime("2027-01-01 20:00");
  Restart();
  std::map<std::string, std::int64_t> views;
  for (Day day(2027); day < Day(2028); ++day) {
    const std::string compact = Label(day, Unit::kDay, calendar::Spelling::kCompact);
    const Words copy = WithVisitors({"PFADD", "copy-" + Label(day)}, 120 / kThinning);
    for (Words command : {Words{"UV.ADD", "uv:{new}", "*"}, Words{"PFADD", "uv:old:" + compact}}) {
      command.insert(command.end(), copy.begin() + 2, copy.end());
      client_->RunWords(command);
    }
    client_->RunWords(copy);
    Run(fmt::format("INCRBY pv:old:{} {}", compact, copy.size() - 2));
    views[Label(day, Unit::kMonth)] += std::ssize(copy) - 2;

    // Each midnight is a deadline. Some pass while the server is down, with either kind of file.
    const bool restarts = random_() % 30 == 0;
    if (restarts) {
      settings_.appendonly = random_() % 2 == 0;
      Run(settings_.appendonly ? "CONFIG SET appendonly yes" : "CONFIG SET appendonly no");
      if (!settings_.appendonly) Run("SAVE");
    }
    clock_.Advance(24h);
    if (restarts) Restart();
    if (random_() % 2 == 0) server_->ExpireKeys();
  }
  PassDays(40);

  std::vector<Reply> months;
  for (const auto& [label, count] : views) {
    const Day first = calendar::ParseLabel(label, Unit::kMonth).value_or(Day());
    months.push_back(
        Array({Bulk(label), CountCopies(Around(first, Unit::kMonth)), Integer(count), Bulk("ok")}));
  }
  const Reply year = CountCopies({Day(2027), Day(2028) - 1});
  for (const std::string series : {"uv:{new}", "uv:old"}) {
    EXPECT_EQ(Run("UV.TREND " + series + " 2027 MONTH"), Array(months));
    EXPECT_EQ(Run("UV.COUNT " + series + " 2027"), year);
    EXPECT_EQ(Run("UV.COUNT " + series + " all"), year);
    EXPECT_EQ(Ask("KEYS ?" + series.substr(1) + ":2027????"), "[]");
  }
}

TEST_F(SeriesModelTest, ACountIsPfcountOfThePeriodsDaysOrIsRefused) {
  std::map<Day, std::int64_t> views;
  std::map<char, int> replies_by_type;
  int unknown_views = 0;
  Day today(2026, 11, 7);
  for (int round = 0; round < 150 / kThinning && !HasFailure(); ++round) {
    // Late events too, and enough of them for dense sketches.
    const Day day = today - (Below(2) == 0 ? 0 : Below(45));
    Words command = WithVisitors({"UV.ADD", "uv", Label(day)}, round % 8 == 0 ? 3000 : 30);
    views[day] += std::ssize(command) - 3;
    ASSERT_EQ(client_->RunWords(command), Ok());
    command.erase(command.begin());
    command[0] = "PFADD";
    command[1] = "copy-" + Label(day);
    client_->RunWords(command);

    const int step = Below(3);
    today += step;
    clock_.Advance(step * 24h);
    if (random_() % 4 == 0) server_->ExpireKeys();

    for (int queries = 0; queries < 8; ++queries) {
      const auto some_unit = [&] { return static_cast<Unit>(random_() % 3); };
      const Day start = today - Below(queries % 2 == 0 ? 10 : 100);
      const calendar::Days days{Around(start, some_unit()).first,
                                Around(start + Below(40), some_unit()).last};
      const std::string query = fmt::format("uv {}..{}", Label(days.first), Label(days.last));
      const Reply count = Run("UV.COUNT " + query);
      ++replies_by_type[count.type];
      if (count.text.starts_with("EXPIRED")) continue;
      EXPECT_EQ(count, CountCopies(days)) << query << " on " << today;

      std::int64_t total = 0;
      for (const auto& [each, added] : views) total += days.Contains(each) ? added : 0;
      const std::string reported = Ask("UV.REPORT " + query, "views");
      EXPECT_THAT(reported, testing::AnyOf(std::to_string(total), "null"));
      unknown_views += reported == "null" && total > 0 ? 1 : 0;
    }
  }
  EXPECT_GT(replies_by_type[':'], 100);
  EXPECT_GT(replies_by_type['-'], 20);
  EXPECT_LT(unknown_views, replies_by_type[':'] / 4);
}

TEST_F(SeriesModelTest, AnyMixOfCommandsAndDeadlinesReplaysToTheSameData) {
  // D and d are days of visitors and of views, R and r roll-ups, K any of them, and T a date.
  constexpr std::string_view kTemplates[] = {
      "UV.ADD uv T V",
      "UV.ADD uv T V V",
      "UV.VISIT uv T V page V",
      "UV.VISIT uv * V page home",
      "UV.MERGE uv T S",
      "UV.COUNT uv all",
      "PFADD D V",
      "PFMERGE R D D",
      "PFMERGE D R",
      "PFCOUNT R D",
      "INCR d",
      "MGET r d D R",
      "RENAME K K",
      "COPY K K DB 1",
      "DEL K K",
      "EXPIRE K 90000",
      "SET K text",
      "RANDOMKEY",
      "WATCH K",
      "MULTI",
      "EXEC",
      "EXEC",
  };
  Run("UV.POLICY SET uv* keep-hours 30 keep-minutes 90");
  Run("PFADD sketch ann bob");
  const std::string sketch = Run("GET sketch").text;
  Day today(2026, 11, 7);
  const auto fill = [&](std::string word) -> std::string {
    if (word.size() > 1 || word == "1" || word == "*") return word;
    if (word == "K") word = "DdRr"[random_() % 4];
    const Day day = today - Below(10);
    if (word == "T") return Label(day);
    if (word == "V" || word == "S") return word == "S" ? sketch : std::to_string(random_());
    const std::string ends[] = {"all", "month:" + Label(day, Unit::kMonth, {}),
                                "week:" + Label(day, Unit::kWeek, {}), Label(day, Unit::kDay, {})};
    return (word == "D" || word == "R" ? "uv:" : "pv:") +
           ends[word == "D" || word == "d" ? 3 : random_() % 3];
  };
  for (int round = 0; round < 100 / kThinning && !HasFailure(); ++round) {
    for (int step = 0; step < 60; ++step) {
      Words words = Split(kTemplates[random_() % std::size(kTemplates)]);
      std::ranges::transform(words, words.begin(), fill);
      client_->RunWords(words);
      if (random_() % 6 != 0) continue;
      ++today;
      clock_.Advance(24h);
    }
    Run("EXEC");
    server_->ExpireKeys();
    Run("INCR rounds");
    const Contents before = ContentsOf(*server_);
    Restart();
    EXPECT_EQ(ContentsOf(*server_), before) << "round " << round;
    Run("FLUSHALL");
    Rewrite();
  }
}

}  // namespace
}  // namespace footfall::test
