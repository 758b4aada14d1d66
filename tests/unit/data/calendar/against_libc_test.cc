// The C library is the independent calendar: it has its own arithmetic, and its own reader of
// zones.
#include <cstdlib>
#include <ctime>
#include <map>
#include <random>
#include <string>

#include <gtest/gtest.h>

#include "data/calendar/event_time.h"
#include "data/calendar/period.h"

namespace footfall::calendar {
namespace {

constexpr std::time_t kHour = 3600;
constexpr std::time_t kDay = 24 * kHour;

// NOLINTBEGIN(concurrency-mt-unsafe): there is one thread.
Zone UseZone(const char* name) {
  setenv("TZ", name, 1);
  tzset();
  return Zone::Load(name).value();
}
// NOLINTEND(concurrency-mt-unsafe)

std::string Local(std::time_t time, const char* format = "%F") {
  std::tm fields{};
  localtime_r(&time, &fields);
  char text[64];
  return {text, std::strftime(text, sizeof text, format, &fields)};
}

std::int64_t Below(std::mt19937_64& random, std::int64_t limit) {
  return static_cast<std::int64_t>(random() % limit);
}

std::string Text(const Days& days) { return Label(days.first) + ".." + Label(days.last); }

std::string PeriodText(const std::string& period, Day today) {
  const absl::StatusOr<Days> days = ParsePeriod(period, today);
  return days.ok() ? Text(*days) : "refused";
}

// The days around `time` that the C library gives the same name.
std::string DaysNamedLike(std::time_t time, const char* format) {
  std::time_t first = time;
  std::time_t last = time;
  while (Local(first - kDay, format) == Local(time, format)) first -= kDay;
  while (Local(last + kDay, format) == Local(time, format)) last += kDay;
  return Local(first) + ".." + Local(last);
}

TEST(CalendarAgainstLibcTest, EveryDayOfAWholeCycleIsInTheRightWeekAndMonth) {
  UseZone("UTC");
  int weeks_53 = 0;
  int leap_days = 0;
  // The calendar repeats after 28 years, except around 2100, which has no leap day.
  for (const auto& [first, last] : {Days{Day(2000), Day(2029)}, Days{Day(2099), Day(2101)}}) {
    for (Day day = first; day < last && !HasFailure(); ++day) {
      const std::time_t noon = (day - kFirstDay) * kDay + 12 * kHour;
      EXPECT_EQ(Label(day), Local(noon));
      EXPECT_EQ(Label(day, Unit::kWeek), Local(noon, "%G-W%V"));
      EXPECT_EQ(Label(day, Unit::kWeek, Spelling::kCompact), Local(noon, "%GW%V"));
      EXPECT_EQ(Label(day, Unit::kMonth, Spelling::kCompact), Local(noon, "%Y%m"));
      EXPECT_EQ(PeriodText(Local(noon, "%G-W%V"), day), DaysNamedLike(noon, "%G-W%V"));
      weeks_53 += Local(noon, "%V %u") == "53 1" ? 1 : 0;
      leap_days += Local(noon, "%m%d") == "0229" ? 1 : 0;
    }
  }
  EXPECT_EQ(weeks_53, 6);
  EXPECT_EQ(leap_days, 8);
}

TEST(CalendarAgainstLibcTest, PeriodsHaveTheRightDaysWhateverTodayIs) {
  UseZone("UTC");
  std::mt19937_64 random(6);
  for (int round = 0; round < 300 && !HasFailure(); ++round) {
    // Half of them are near a new year.
    const Day today = Day(1981 + Below(random, 150)) + Below(random, round % 2 == 0 ? 365 : 14) - 7;
    const std::time_t noon = (today - kFirstDay) * kDay + 12 * kHour;
    const std::time_t last_month = noon - std::stoi(Local(noon, "%d")) * kDay;
    const std::time_t count = 1 + Below(random, kMaxPeriodDays);
    const std::string window = std::to_string(count) + "d";
    const std::map<std::string, std::string> expected = {
        {"today", DaysNamedLike(noon, "%F")},
        {"Yesterday", DaysNamedLike(noon - kDay, "%F")},
        {"this-week", DaysNamedLike(noon, "%G%V")},
        {"LAST-WEEK", DaysNamedLike(noon - 7 * kDay, "%G%V")},
        {"this-month", DaysNamedLike(noon, "%Y%m")},
        {"last-month", DaysNamedLike(last_month, "%Y%m")},
        {Local(noon, "%Y%m%d"), DaysNamedLike(noon, "%F")},
        {Local(noon, "%Gw%V"), DaysNamedLike(noon, "%G%V")},
        {Local(noon, "%Y-%m"), DaysNamedLike(noon, "%Y%m")},
        {Local(noon, "%Y"), DaysNamedLike(noon, "%Y")},
        {window, Local(noon - (count - 1) * kDay) + ".." + Local(noon)},
        {window + "@yesterday", Local(noon - count * kDay) + ".." + Local(noon - kDay)},
        {"last-month..today", Local(last_month, "%Y-%m-01..") + Local(noon)},
    };
    for (const auto& [period, days] : expected) {
      EXPECT_EQ(PeriodText(period, today), days) << period << " on " << today;
    }
  }
}

constexpr const char* kOddZones[] = {
    "America/New_York",     // Days of 23 and 25 hours.
    "America/Sao_Paulo",    // Until 2018, a day with no midnight.
    "America/Havana",       // That, and a day with two.
    "Asia/Kathmandu",       // +05:45.
    "Pacific/Chatham",      // +12:45, with summer time.
    "Australia/Lord_Howe",  // Summer time of half an hour.
    "Pacific/Kiritimati",   // +14.
    "Pacific/Pago_Pago",    // -11.
};

TEST(CalendarAgainstLibcTest, EachDayStartsAtItsFirstSecond) {
  std::map<std::time_t, int> days_by_length;
  int days_without_midnight = 0;
  for (const char* name : kOddZones) {
    const Zone zone = UseZone(name);
    for (Day day(2016); day < Day(2028) && !HasFailure(); ++day) {
      const std::time_t start = zone.StartOf(day) / 1000;
      EXPECT_EQ(Local(start), Label(day)) << name;
      EXPECT_EQ(Local(start - 1), Label(day - 1)) << name;
      EXPECT_EQ(zone.DayAt(start * 1000), day) << name;
      EXPECT_EQ(zone.DayAt(start * 1000 - 1), day - 1) << name;
      ++days_by_length[zone.StartOf(day + 1) / 1000 - start];
      days_without_midnight += Local(start, "%H") == "01" ? 1 : 0;
    }
  }
  EXPECT_GT(days_by_length[23 * kHour], 0);
  EXPECT_GT(days_by_length[25 * kHour], 0);
  EXPECT_GT(days_by_length[24 * kHour + kHour / 2], 0);
  EXPECT_GT(days_without_midnight, 0);
}

TEST(CalendarAgainstLibcTest, EverySpellingOfAnInstantFallsOnItsLocalDay) {
  std::mt19937_64 random(7);
  for (const char* name : kOddZones) {
    for (int round = 0; round < 200 && !HasFailure(); ++round) {
      // Within an hour of the day's start, as told in another zone.
      const Zone elsewhere = UseZone(kOddZones[random() % std::size(kOddZones)]);
      const std::time_t time = Zone::Load(name)->StartOf(Day(2016) + Below(random, 4000)) / 1000 +
                               Below(random, 2 * kHour) - kHour;
      const std::string foreign = Local(time, "%FT%T%z").insert(22, ":");
      const Zone zone = UseZone(name);
      for (const std::string& text :
           {std::to_string(time), std::to_string(time) + ".999", std::to_string(time) + "999",
            foreign, Local(time, "%FT%T"), Local(time, "%F %R"), Local(time, "%Y%m%d"),
            std::string("*")}) {
        const absl::StatusOr<EventTime> event = ParseEventTime(text, zone, time * 1000);
        ASSERT_TRUE(event.ok()) << event.status();
        EXPECT_EQ(Label(event->day), Local(time)) << text << " in " << name;
        EXPECT_FALSE(event->is_far_ahead) << text << " from " << elsewhere.name();
      }
    }
  }
}

}  // namespace
}  // namespace footfall::calendar
