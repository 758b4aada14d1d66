#include "cluster/random_reads.h"

#include <ctime>

#include <fmt/chrono.h>
#include <fmt/format.h>

namespace footfall::test {
namespace {

constexpr int kHourSeconds = 3600;
constexpr int kDaySeconds = 24 * kHourSeconds;
constexpr int kSiteCount = 12;
constexpr int kDaysOfHistory = 75;

}  // namespace

RandomReads::RandomReads(unsigned seed)
    : random_(seed),
      now_seconds_(std::time(nullptr)),
      zone_hours_(12 - static_cast<int>(now_seconds_ % kDaySeconds / kHourSeconds)) {}

std::vector<Words> RandomReads::FirstPolicies() const {
  std::vector<Words> commands;
  for (const char* policy :
       {"uv:* count-views yes keep-hours 72 keep-minutes 600 max-values 5",
        "fine:* precision high count-views yes keep-hours 30", "short:*", "bad:*"}) {
    commands.push_back(
        Split(fmt::format("UV.POLICY SET {} time-zone Etc/GMT{:+}", policy, -zone_hours_)));
  }
  return commands;
}

std::vector<Words> RandomReads::ShorterPolicies() {
  return {Split("UV.POLICY SET uv:* keep-days 20 keep-weeks 20 keep-months 6 all-time yes"),
          Split("UV.POLICY SET fine:* keep-days 30 keep-months 6"),
          Split("UV.POLICY SET short:* keep-days 10"),
          Split("UV.POLICY APPLY uv:*"),
          Split("UV.POLICY APPLY fine:*"),
          Split("UV.POLICY APPLY short:*")};
}

std::vector<Words> RandomReads::Visits(int count) {
  std::vector<Words> commands;
  for (; count > 0; --count) {
    const int days = Below(3) == 0 ? Below(2) : Below(kDaysOfHistory);
    const int seconds_ago = days * kDaySeconds + Below(4 * kHourSeconds);
    Words& words = commands.emplace_back(Words{"UV.ADD", SeriesOf(SomeKind()),
                                               std::to_string(now_seconds_ - seconds_ago),
                                               std::to_string(Below(900))});
    if (Below(60) == 0) continue;
    words.front() = "UV.VISIT";
    words.insert(words.end(),
                 {"page", fmt::format("/{}", Below(7)), "source", OneOf({"mail", "search"})});
  }
  return commands;
}

std::vector<Words> RandomReads::CrowdsAndDamage() const {
  std::vector<Words> commands;
  const auto add_crowd = [&](const char* series, int days_ago, int first, int count) {
    Words& words = commands.emplace_back(Words{"UV.ADD", series, DaysAgo(days_ago)});
    for (int id = first; id < first + count; ++id) words.push_back(std::to_string(id));
  };
  add_crowd("fine:{site1}", 4, 0, 20'000);
  add_crowd("fine:{site2}", 5, 0, 12'000);
  add_crowd("fine:{site2}", 6, 9'000, 12'000);
  add_crowd("fine:{site3}", 5, 15'000, 12'000);
  add_crowd("uv:{site4}", 6, 0, 9'000);
  add_crowd("uv:{site5}", 40, 0, 5'000);
  // That day no longer has high precision.
  commands.push_back({"PFADD", "fine:{site6}:" + DaysAgo(8), "ann"});
  for (const char* series : {"bad:{site7}", "bad:{site8}", "bad:{site9}"})
    commands.push_back({"SET", fmt::format("{}:{}", series, DaysAgo(5)), "no sketch"});
  return commands;
}

Words RandomReads::Next() {
  Words words = {OneOf({"UV.COUNT", "UV.SKETCH", "UV.REPORT", "UV.REPORT", "UV.TREND", "UV.TREND",
                        "UV.OVERLAP", "UV.TOP"})};
  const std::string command = words.front();
  const std::string kind = Below(15) == 0 ? "bad" : SomeKind();
  if (command == "UV.TOP") {
    // Its globs match no damaged key, since it reads only the series that have a chance.
    words.insert(words.end(),
                 {OneOf({"[^b]*", "uv:*", "fine:*", "short:*", "*1*"}), SomePeriod(), "LIMIT",
                  std::to_string(Below(14)), "ORDER", OneOf({"VISITORS", "VIEWS"})});
    return words;
  }
  for (int side = command == "UV.OVERLAP" ? 2 : 1; side > 0; --side) {
    for (int count = command == "UV.OVERLAP" ? 1 : 2 + Below(5); count > 0; --count)
      words.push_back(SeriesOf(Below(20) == 0 ? "unknown" : (Below(8) == 0 ? SomeKind() : kind)));
    words.push_back(SomePeriod());
    if (command == "UV.SKETCH" && Below(2) == 0) words.emplace_back("FULL");
    if (command == "UV.TREND") {
      words.push_back(OneOf({"DAY", "DAY", "DAY", "WEEK", "MONTH", "HOUR", "MINUTE"}));
      if (Below(3) == 0) words.insert(words.end(), {"WINDOW", OneOf({"3d", "7d", "31d"})});
    }
    MaybeAddFilter(words);
  }
  return words;
}

std::string RandomReads::OneOf(std::initializer_list<const char*> words) {
  return words.begin()[Below(static_cast<int>(words.size()))];
}

std::string RandomReads::SomeKind() { return OneOf({"uv", "uv", "fine", "fine", "short"}); }

std::string RandomReads::SeriesOf(const std::string& kind) {
  return fmt::format("{}:{{site{}}}", kind, Below(kSiteCount));
}

std::string RandomReads::DaysAgo(int days) const {
  const int seconds_ago = days * kDaySeconds - zone_hours_ * kHourSeconds;
  return fmt::format("{:%Y-%m-%d}", fmt::gmtime(now_seconds_ - seconds_ago));
}

std::string RandomReads::SomePeriod() {
  if (Below(3) != 0) {
    return OneOf({"today", "yesterday", "3d", "7d", "9d", "30d", "90d", "this-week", "last-week",
                  "this-month", "last-month", "all", "all..yesterday", "6h", "48h", "200m"});
  }
  const int last = Below(kDaysOfHistory) - 2;
  return DaysAgo(last + Below(12)) + ".." + DaysAgo(last);
}

void RandomReads::MaybeAddFilter(Words& words) {
  if (Below(4) != 0) return;
  words.insert(words.end(), {"WHERE", "page", fmt::format("/{}", Below(8))});
  if (Below(2) == 0) words.insert(words.end(), {"LIKE", "page", "/[12]"});
  if (Below(2) == 0) words.insert(words.end(), {"WHERE", "source", "mail"});
}

}  // namespace footfall::test
