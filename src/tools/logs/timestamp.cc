#include "tools/logs/timestamp.h"

#include <array>
#include <climits>
#include <ctime>
#include <span>

#include "data/calendar/time_of_day.h"
#include "tools/logs/words.h"

namespace footfall::importer {
namespace {

using calendar::Day;
using calendar::MakeDay;
using calendar::Strictness;

constexpr std::int64_t kSecondsPerMinute = 60;
constexpr std::int64_t kSecondsPerHour = 3600;
constexpr std::int64_t kSecondsPerDay = 86400;
constexpr int kTmFirstYear = 1900;

constexpr std::string_view kMonths[] = {"january",   "february", "march",    "april",
                                        "may",       "june",     "july",     "august",
                                        "september", "october",  "november", "december"};
constexpr std::string_view kWeekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                          "friday", "saturday", "sunday"};

// Consumes one of `names`, or three or more of its first letters. Returns its number, from 1.
std::optional<std::int64_t> TakeName(std::string_view& text,
                                     std::span<const std::string_view> names) {
  const std::size_t size = std::ranges::find_if_not(text, IsLetter) - text.begin();
  for (std::size_t i = 0; size >= 3 && i < names.size(); ++i) {
    if (size <= names[i].size() && TakeWord(text, names[i].substr(0, size))) return i + 1;
  }
  return std::nullopt;
}

void SkipSpaces(std::string_view& text) {
  constexpr std::string_view kNarrowSpace = "\u202f";  // Before AM and PM in recent locales.
  while (Take(text, ' ') || TakeWord(text, kNarrowSpace)) continue;
}

// 9:05, 09:05:03.250, 090503 or 9:05 PM.
bool TakeClock(std::string_view& text, Timestamp& time) {
  constexpr std::int64_t kNoon = 12 * kSecondsPerHour;
  const auto clock = calendar::TakeTimeOfDay(text, Strictness::kLenient);
  if (!clock) return false;
  time.second_of_day = clock->seconds;
  time.bytes_from_seconds = clock->bytes_from_seconds;
  SkipSpaces(text);
  if (const bool pm = TakeWord(text, "pm"); pm || TakeWord(text, "am")) {
    if (clock->seconds >= kNoon + kSecondsPerHour) return false;
    time.second_of_day = clock->seconds % kNoon + (pm ? kNoon : 0);
  }
  return true;
}

// Reads all of `text` as nothing, Z, UTC, +08:00 or GMT+0800 (CST). A name alone is refused, since
// CST is in both Chicago and Shanghai.
bool ReadOffset(std::string_view text, Timestamp& time) {
  SkipSpaces(text);
  if (TakeWord(text, "z") || TakeWord(text, "utc") || TakeWord(text, "gmt")) {
    time.offset_seconds = 0;
  }
  if (text.empty()) return true;
  time.offset_seconds = calendar::TakeUtcOffset(text, Strictness::kLenient);
  return time.offset_seconds && (text.empty() || text.front() == ' ' || text.front() == '[');
}

// `text` is all that follows the date. Flattened, as it may run for every line.
[[gnu::flatten]] std::optional<Timestamp> WithClock(std::optional<Day> date,
                                                    std::string_view text) {
  if (!date) return std::nullopt;
  Timestamp time{.date = *date};
  if (text.empty()) return time;
  const std::size_t clock_start = text.find_first_not_of(" :,_Tt");
  if (clock_start == 0 || clock_start == std::string_view::npos) return std::nullopt;
  text.remove_prefix(clock_start);
  if (!TakeClock(text, time) || !ReadOffset(text, time)) return std::nullopt;
  return time;
}

// Unix seconds, milliseconds, microseconds or nanoseconds, or a date without separators.
std::optional<Timestamp> ParseDigits(std::string_view text, std::size_t digits) {
  if (digits == 8 || digits == 14) {
    const std::optional<Day> date = calendar::ParseLabel(text.substr(0, 8), calendar::Unit::kDay);
    return WithClock(date, std::string(digits == 14 ? "T" : "").append(text.substr(8)));
  }
  if (digits != 9 && digits != 10 && digits != 13 && digits != 16 && digits != 19) return {};
  const std::int64_t seconds = *TakeDigits(text, std::min<std::size_t>(digits, 10));
  text.remove_prefix(CountLeadingDigits(text));
  calendar::SkipFraction(text, Strictness::kLenient);
  if (!text.empty()) return std::nullopt;
  return Timestamp{calendar::kFirstDay + seconds / kSecondsPerDay, seconds % kSecondsPerDay, 0};
}

struct DatePart {
  std::int64_t value;
  std::size_t digits;  // 0 for a month's name.

  bool is_year() const { return digits == 4; }
  bool is_name() const { return digits == 0; }
};
using DateParts = std::array<DatePart, 3>;

std::optional<DateParts> TakeDateParts(std::string_view& text) {
  constexpr std::string_view kChineseUnits[] = {"年", "月", "日"};
  const auto skip_separators = [&] {
    while (Take(text, '/') || Take(text, '-') || Take(text, '.') || Take(text, ',') ||
           Take(text, ' ')) {
    }
  };
  if (TakeName(text, kWeekdays)) skip_separators();
  DateParts parts{};
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) skip_separators();
    const std::size_t digits = CountLeadingDigits(text);
    if (digits == 3 || digits > 4) return std::nullopt;
    const auto value = digits == 0 ? TakeName(text, kMonths) : TakeDigits(text, digits);
    if (!value) return std::nullopt;
    parts[i] = {*value, digits};
    TakeWord(text, kChineseUnits[i]);
  }
  return parts;
}

absl::Status NotATime(std::string_view text) {
  // Day 0 differs between spreadsheets, by four years.
  if (CountLeadingDigits(text) == 5) {
    return Error("{} looks like a spreadsheet's day number; format the column as dates",
                 Quoted(text));
  }
  return Error("{} is not a date or time that is known without --date-format", Quoted(text));
}

absl::Status Ambiguous(std::string_view text, const DateParts& parts) {
  const char separator = text[std::min(text.find_first_of("/-. "), text.size() - 1)];
  return absl::FailedPreconditionError(fmt::format(
      "the date in {0} is ambiguous; give its order, such as --date-format '%d{1}{2}{1}{3}' or "
      "'{2}{1}%d{1}{3}'",
      Quoted(text), separator, parts[0].is_name() || parts[1].is_name() ? "%b" : "%m",
      parts[2].is_year() ? "%Y" : "%y"));
}

absl::StatusOr<Timestamp> ParseAnySpelling(std::string_view text) {
  std::optional<Timestamp> time;
  std::string_view rest = text;
  if (const std::size_t digits = CountLeadingDigits(text); digits > 4) {
    time = ParseDigits(text, digits);
  } else if (const std::optional<DateParts> parts = TakeDateParts(rest)) {
    const auto& [first, second, third] = *parts;
    const auto read = [&](const DatePart& year, const DatePart& month, const DatePart& day) {
      if (day.is_name()) return std::optional<Timestamp>();
      return WithClock(MakeDay(year.value, month.value, day.value), rest);
    };
    if (first.is_year()) {
      time = read(first, second, third);
    } else if (third.is_year()) {
      time = read(third, second, first);
      const std::optional<Timestamp> month_first = read(third, first, second);
      if (time && month_first && time->date != month_first->date) return Ambiguous(text, *parts);
      if (!time) time = month_first;
    } else if (WithClock(calendar::kFirstDay, rest)) {
      return Ambiguous(text, *parts);  // A year of two digits can come first or last.
    }
  }
  if (!time) return NotATime(text);
  return *time;
}

std::optional<Timestamp> ParseWithFormat(const std::string& text, const std::string& format) {
  std::tm fields{.tm_hour = -1, .tm_mon = -1, .tm_gmtoff = LONG_MIN};
  const char* end = strptime(text.c_str(), format.c_str(), &fields);
  if (end == nullptr) return std::nullopt;
  std::string_view rest = std::string_view{text}.substr(end - text.c_str());
  const auto date = MakeDay(fields.tm_year + kTmFirstYear, fields.tm_mon + 1, fields.tm_mday);
  if (!date || fields.tm_hour < 0) return WithClock(date, rest);

  Timestamp time{*date, fields.tm_hour * kSecondsPerHour + fields.tm_min * kSecondsPerMinute +
                            std::min(fields.tm_sec, 59)};
  if (fields.tm_gmtoff != LONG_MIN) time.offset_seconds = fields.tm_gmtoff;
  calendar::SkipFraction(rest, Strictness::kLenient);
  if (!ReadOffset(rest, time)) return std::nullopt;
  return time;
}

}  // namespace

Day Timestamp::DayIn(const calendar::Zone& zone, const calendar::Zone& written_in) const {
  if (!second_of_day || (!offset_seconds && written_in == zone)) return date;
  return zone.DayAt(*TimeMs(written_in));
}

std::optional<std::int64_t> Timestamp::TimeMs(const calendar::Zone& written_in) const {
  if (!second_of_day) return std::nullopt;
  if (!offset_seconds) return written_in.TimeOf(date.midnight() + *second_of_day);
  const std::int64_t midnight = (date - calendar::kFirstDay) * kSecondsPerDay;
  return (midnight + *second_of_day - *offset_seconds) * 1000;
}

absl::StatusOr<Timestamp> ParseTimestamp(std::string_view text, const std::string& date_format) {
  if (text.empty()) return Error("the time is empty");
  if (date_format.empty()) return ParseAnySpelling(text);
  if (const auto time = ParseWithFormat(std::string(text), date_format)) return *time;
  return Error("{} does not fit --date-format {}", Quoted(text), Quoted(date_format));
}

absl::Status CheckDateFormat(const std::string& date_format) {
  // strptime reads the first in the machine's zone, and passes over the second.
  for (const std::string_view misread : {"%s", "%Z"}) {
    if (date_format.find(misread) == std::string::npos) continue;
    return Error("--date-format cannot have {}; Unix times, UTC and offsets need no format",
                 misread);
  }
  const std::tm sample{.tm_mday = 25, .tm_mon = 10, .tm_year = 126, .tm_wday = 3, .tm_yday = 328};
  std::array<char, 256> spelled{};
  const std::size_t size =
      std::strftime(spelled.data(), spelled.size(), date_format.c_str(), &sample);
  const auto time = ParseWithFormat({spelled.data(), size}, date_format);
  if (time && time->date == Day(2026, 11, 25)) return absl::OkStatus();
  return Error("--date-format {} must give a year, a month and a day, as '%d/%m/%Y' does",
               Quoted(date_format));
}

}  // namespace footfall::importer
