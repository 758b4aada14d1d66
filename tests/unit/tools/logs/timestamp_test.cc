#include "tools/logs/timestamp.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tools/logs/day_finder.h"

namespace footfall::importer {
namespace {

using testing::HasSubstr;

// The time as UTC if it has an offset, and otherwise as written. Or the error.
std::string Spelled(std::string_view text, const std::string& format = "") {
  const absl::StatusOr<Timestamp> time = ParseTimestamp(text, format);
  if (!time.ok()) return std::string(Message(time.status()));
  if (!time->second_of_day) return calendar::Label(time->date);
  return absl::FormatCivilTime(time->date.midnight() + *time->second_of_day -
                               time->offset_seconds.value_or(0)) +
         (time->offset_seconds ? "Z" : "");
}

TEST(TimestampTest, ReadsAnInstantInEverySpelling) {
  for (const char* text :
       {"1794085503", "1794085503.999", "1794085503999", "1794085503999999", "1794085503999999999",
        "2026-11-07T21:05:03Z", "2026-11-07t21:05:03.5z", "2026-11-08T05:05:03+08:00",
        "2026-11-07 16:05:03,250-05", "2026-11-07 21:05:03 UTC", "20261107T210503Z",
        "08/Nov/2026:02:35:03 +0530", "Sat, 07 Nov 2026 21:05:03 GMT",
        "Sun Nov 08 2026 05:05:03 GMT+0800 (China Standard Time)",
        "2026-11-08 05:05:03.1 +0800 CST", "2026-11-07T22:05:03+01:00[Europe/Paris]"}) {
    EXPECT_EQ(Spelled(text), "2026-11-07T21:05:03Z") << text;
  }
}

TEST(TimestampTest, ReadsLocalTimesAndDates) {
  for (const char* text : {"2026-11-25 21:05", "2026/11/25 9:05 PM", "20261125210500",
                           "25.11.2026, 21:05:00", "11/25/2026 9:05:00\u202fpm"}) {
    EXPECT_EQ(Spelled(text), "2026-11-25T21:05:00") << text;
  }
  for (const char* text : {"2026-11-07", "20261107", "2026.11.7", "7 November 2026", "07-NOV-2026",
                           "Nov. 7, 2026", "Saturday, November 7, 2026", "2026年11月7日"}) {
    EXPECT_EQ(Spelled(text), "2026-11-07") << text;
  }
  EXPECT_EQ(Spelled("04/04/2026 12:30 AM"), "2026-04-04T00:30:00");
  EXPECT_EQ(Spelled("2016-12-31T23:59:60Z"), "2016-12-31T23:59:59Z");
}

TEST(TimestampTest, RefusesWhatIsNotATime) {
  for (const char* text :
       {"", "10:00:00", "2026-02-30", "2026-13-01", "2026-11-07 25:00", "2026-11-07 13:00 PM",
        "2026-11-07 10:00 CST", "2026-11-07 10", "179408550399", "1.79409E+09", "10.0.0.1",
        "1969-12-31", "2026-11-071", "Nov Nov 2026", "2026-11-07T10:00+25:00"}) {
    EXPECT_TRUE(absl::IsInvalidArgument(ParseTimestamp(text, "").status())) << text;
  }
  EXPECT_THAT(Spelled("46333.75"), HasSubstr("spreadsheet's day number"));
}

TEST(TimestampTest, NeverGuessesTheOrderOfADate) {
  for (const char* text : {"03/04/2026", "3.4.2026 10:00", "25/11/26", "07-Nov-26"}) {
    EXPECT_TRUE(absl::IsFailedPrecondition(ParseTimestamp(text, "").status())) << text;
  }
  EXPECT_THAT(Spelled("3.4.2026"), HasSubstr("--date-format '%d.%m.%Y' or '%m.%d.%Y'"));
}

TEST(TimestampTest, FollowsTheDateFormatAndNoOther) {
  EXPECT_EQ(Spelled("03/04/2026", "%d/%m/%Y"), "2026-04-03");
  EXPECT_EQ(Spelled("3/4/26 1:05 PM -0100", "%m/%d/%y"), "2026-03-04T14:05:00Z");
  EXPECT_EQ(Spelled("Sat Nov  7 21:05:03 2026", "%a %b %d %T %Y"), "2026-11-07T21:05:03");
  EXPECT_EQ(Spelled("03/04/2026 01h05 +0200", "%d/%m/%Y %Hh%M %z"), "2026-04-02T23:05:00Z");
  EXPECT_THAT(Spelled("12/25/2026", "%d/%m/%Y"), HasSubstr("does not fit"));
  EXPECT_THAT(Spelled("31/04/2026", "%d/%m/%Y"), HasSubstr("does not fit"));
  EXPECT_THAT(Spelled("03/04/2026", "%d/%m/%y"), HasSubstr("does not fit"));
}

TEST(TimestampTest, ADateFormatMustGiveAWholeDate) {
  EXPECT_TRUE(CheckDateFormat("%d/%m/%y %I:%M %p").ok());
  for (const char* format : {"dd/MM/yyyy", "%d/%M/%Y", "%d/%m", "%s", "%F %T %Z", "%"}) {
    EXPECT_FALSE(CheckDateFormat(format).ok()) << format;
  }
}

TEST(TimestampTest, FindsTheDayInTheSeriesZone) {
  const calendar::Zone shanghai = calendar::Zone::Load("Asia/Shanghai").value();
  const auto day = [&](const char* text, const calendar::Zone& written_in) {
    return calendar::Label(ParseTimestamp(text, "")->DayIn(shanghai, written_in));
  };
  EXPECT_EQ(day("2026-11-07T15:59:59Z", shanghai), "2026-11-07");
  EXPECT_EQ(day("2026-11-07T16:00:00Z", shanghai), "2026-11-08");
  EXPECT_EQ(day("2026-11-07 16:00:00", shanghai), "2026-11-07");
  EXPECT_EQ(day("2026-11-07 16:00:00", calendar::Zone()), "2026-11-08");
  EXPECT_EQ(day("2026-11-07", calendar::Zone::Load("Pacific/Kiritimati").value()), "2026-11-07");
}

TEST(DayFinderTest, AnswersAsIfItHadSeenNoEarlierTime) {
  const calendar::Zone india = calendar::Zone::Load("Asia/Kolkata").value();
  for (const std::string first :
       {"07/Nov/2026:18:29:59 +0000", "07/Nov/2026:18:29 +0000", "20261107182959", "1794076199"}) {
    for (std::size_t at = 0; at < first.size(); ++at) {
      for (const char c : {'0', '3', '6', 'x'}) {
        std::string second = first;
        second[at] = c;
        DayFinder finder("", india, {});
        ASSERT_EQ(finder.Find(first).value(), calendar::Day(2026, 11, 7));
        EXPECT_TRUE(finder.Find(second) == DayFinder("", india, {}).Find(second)) << second;
      }
    }
  }
}

}  // namespace
}  // namespace footfall::importer
