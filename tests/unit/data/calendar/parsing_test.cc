#include <string>

#include <gmock/gmock.h>

#include "base/text.h"
#include "data/calendar/event_time.h"
#include "data/calendar/period.h"
#include "data/calendar/policy.h"
#include "data/calendar/span.h"

namespace footfall::calendar {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr Day kToday(2026, 11, 7);
constexpr std::int64_t kNowMs = 1'794'016'800'000;  // 02:00 UTC on that day.

absl::StatusOr<EventTime> TimeInUtc(std::string_view text) {
  return ParseEventTime(text, Zone(), kNowMs);
}

TEST(EventTimeTest, OffsetsMayBeShortAndASecondMayLeap) {
  for (const char* text : {"2026-11-07t07:59:59+08", "2026-11-07 07:59+0800",
                           "2026-11-06T23:59:60z", "2026-11-05T23:15:00.123456789-00:45"}) {
    EXPECT_EQ(TimeInUtc(text).value().day, kToday - 1) << text;
  }
  EXPECT_EQ(TimeInUtc("999999999").value().day, Day(2001, 9, 9));
  EXPECT_EQ(TimeInUtc("946684800").value().day, Day(2000));
  EXPECT_FALSE(TimeInUtc("946684799").ok());
  EXPECT_FALSE(TimeInUtc("0000123456789").ok());
}

TEST(EventTimeTest, FarAheadIsOver24HoursOrAfterTomorrow) {
  EXPECT_FALSE(TimeInUtc("2026-11-08T02:00:00Z").value().is_far_ahead);
  EXPECT_TRUE(TimeInUtc("2026-11-08T02:00:01Z").value().is_far_ahead);
  EXPECT_FALSE(TimeInUtc("2026-11-08").value().is_far_ahead);
  EXPECT_TRUE(TimeInUtc("2026-11-09").value().is_far_ahead);
  EXPECT_TRUE(TimeInUtc("9999999999999").value().is_far_ahead);
}

TEST(EventTimeTest, AnErrorShowsWhatWasGivenAndAnExample) {
  for (const char* text : {"",
                           "now",
                           "0",
                           "12345678",
                           "17940168000",
                           "179401680000",
                           "17940168000000",
                           "-1794016800",
                           "1794016800.",
                           "1794016800250.5",
                           "1794016800 ",
                           "2026-02-29",
                           "20261301",
                           "2026-1107",
                           "1969-12-31",
                           "11/07/2026",
                           "2026-11-07T",
                           "2026-11-07T24:00:00",
                           "2026-11-07T10:60",
                           "2026-11-07T10:00:61",
                           "2026-11-07T10",
                           "2026-11-07T10:00.5",
                           "2026-11-07T10:00:00+24:00",
                           "2026-11-07T10:00:00+08:",
                           "2026-11-07T10:00:00 08:00",
                           "2026-11-07T10:00:00Zz",
                           "20261107T10:00:00",
                           "1970-01-01T00:00:00+01:00"}) {
    EXPECT_THAT(Message(TimeInUtc(text).status()),
                AllOf(HasSubstr("invalid time " + Quoted(text)), HasSubstr("such as 2026-11-07")));
  }
}

TEST(PeriodTest, AnErrorShowsWhatWasGivenAndAnExample) {
  for (const char* text : {"",
                           "d",
                           "0d",
                           "-7d",
                           "7",
                           "7dd",
                           "7d@",
                           "7d@2026-11",
                           "7d@7d",
                           "tomorrow",
                           "2026-13",
                           "2026-00",
                           "2025-W53",
                           "2026-W00",
                           "2026-W5",
                           "2026-02-29",
                           "..",
                           "today..",
                           "..today",
                           "2026..2026..2026",
                           "all..today",
                           "today ",
                           "99999999999999999999d",
                           "today..yesterday",
                           "1969",
                           "0000",
                           "2d@1970-01-01",
                           "9999-W52"}) {
    EXPECT_THAT(Message(ParsePeriod(text, kToday).status()),
                AllOf(HasSubstr("period " + Quoted(text)), HasSubstr("such as")));
  }
}

TEST(PeriodTest, APeriodHasAtMost3660Days) {
  EXPECT_EQ(ParsePeriod("3660d", kToday).value().size(), 3660);
  EXPECT_THAT(Message(ParsePeriod("3661d", kToday).status()), HasSubstr("has 3661 days"));
  EXPECT_THAT(Message(ParsePeriod("2016..2026", kToday).status()), HasSubstr("at most 3660"));
}

TEST(SpanTest, ANameSplitsIntoWhatItWasMadeFrom) {
  for (const Span span : {Span{Unit::kDay, kToday}, Span{Unit::kWeek, Day(2026, 12, 28)},
                          Span{Unit::kMonth, Day(2026, 11, 1)}, kAllTime}) {
    for (const std::string prefix : {"a", "uv:{home}", "uv:month", "uv:20260101"}) {
      for (const Spelling spelling : {Spelling::kCompact, Spelling::kDashed}) {
        std::string name = prefix;
        AppendSuffix(name, span, spelling);
        const SplitName split = SplitKeyName(name).value_or(SplitName());
        EXPECT_EQ(split.prefix, prefix) << name;
        EXPECT_EQ(split.span.unit, span.unit) << name;
        EXPECT_EQ(split.span.day, span.day) << name;
      }
    }
  }
}

TEST(SpanTest, OtherNamesDoNotSplit) {
  for (const char* name : {"", "20261107", ":20261107", ":all", "uv20261107", "uv:120261107",
                           "uv:20261131", "uv:202611", "uv:2026W45", "uv:week:2026w45",
                           "uv:month:2026-11", "uv:week:202611", "uv:ALL", "uv:2026110x"}) {
    EXPECT_FALSE(SplitKeyName(name)) << name;
  }
}

TEST(ZoneTest, OnlyNamesFromTheDatabaseLoad) {
  for (const char* name : {"", "Asia/Shangai", "+08:00", "localtime", "/etc/localtime", "Asia",
                           "Asia/../UTC", "file:UTC"}) {
    EXPECT_THAT(Message(Zone::Load(name).status()),
                AllOf(HasSubstr(Quoted(name)), HasSubstr("such as \"Asia/Shanghai\"")));
  }
}

TEST(PolicyTest, AKeyIsKeptForWholeUnitsAfterItsOwn) {
  const Policy policy{.keep_days = 35, .keep_weeks = 1, .keep_months = 13};
  EXPECT_EQ(policy.DayOfExpiry(kToday, Unit::kDay), Day(2026, 12, 13));
  EXPECT_EQ(policy.DayOfExpiry(kToday, Unit::kWeek), Day(2026, 11, 16));
  EXPECT_EQ(policy.DayOfExpiry(kToday, Unit::kMonth), Day(2028, 1, 1));
  EXPECT_TRUE(policy.Keeps(kToday, Unit::kDay, Day(2026, 12, 12)));
  EXPECT_FALSE(policy.Keeps(kToday, Unit::kDay, Day(2026, 12, 13)));
  EXPECT_TRUE(Policy().Keeps(kToday, Unit::kDay, kLastDay));
  EXPECT_FALSE(Policy().Keeps(kToday, Unit::kWeek, kToday));
}

}  // namespace
}  // namespace footfall::calendar
