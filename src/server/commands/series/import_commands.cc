// What `footfall import` sends. docs/internals/formats.md describes the arguments.
#include <algorithm>
#include <optional>
#include <vector>

#include "base/numbers.h"
#include "base/text.h"
#include "data/calendar/terms.h"
#include "data/transfer/importing.h"
#include "server/commands/common/arguments.h"
#include "server/commands/series/access.h"
#include "server/commands/series/arguments.h"
#include "server/commands/series/families.h"
#include "sketch/hll/kernels.h"

namespace footfall::commands {
namespace {

constexpr std::size_t kFirstIntervalArgument = 8;
constexpr std::size_t kWordsInInterval = 4;

// These are false if they have replied with an error.

bool ReadTotal(Call& call, const std::optional<series::SentSketch>& sent,
               std::string_view views_text, std::vector<hll::Register>& visitors,
               std::int64_t& views) {
  constexpr std::int64_t kMostViews = std::int64_t{1} << 40;
  if (!sent) return false;
  visitors = hll::ListAtLeast(hll::Union(sent->sketch.registers()).ranks(), 1);
  views = ParseInteger(views_text).value_or(-1);
  return (!visitors.empty() && views >= 0 && views <= kMostViews) ||
         Accept(call, Error("expected a sketch with some visitors, and a number of views"));
}

bool ReadIntervals(Call& call, const calendar::Zone& zone, calendar::Day day,
                   std::vector<series::IntervalTotal>& totals) {
  for (resp::Arguments rest = call.args().subspan(kFirstIntervalArgument); !rest.empty();
       rest = rest.subspan(kWordsInInterval)) {
    const bool is_hour = EqualsIgnoringCase(rest[0], "hour");
    const std::int64_t start_ms =
        rest.size() < kWordsInInterval ? INT64_MIN : ParseInteger(rest[1]).value_or(INT64_MIN);
    if ((!is_hour && !EqualsIgnoringCase(rest[0], "minute")) || start_ms < zone.StartOf(day) ||
        start_ms >= zone.StartOf(day + 1)) {
      return Accept(call, Error("expected HOUR or MINUTE, a time of that day in milliseconds, a "
                                "sketch and its views"));
    }
    series::IntervalTotal& total = totals.emplace_back(series::IntervalTotal{
        is_hour ? calendar::Resolution::kHour : calendar::Resolution::kMinute, start_ms});
    const auto sent = ReadUnionOfSketches(call, rest.subspan(2, 1), /*target=*/nullptr);
    if (!ReadTotal(call, sent, rest[3], total.visitors, total.views)) return false;
  }
  return true;
}

bool ReadBatch(Call& call, const calendar::Policy& policy, calendar::Day day,
               series::Batch& batch) {
  if (call.arg(3) != calendar::CalendarTerms(policy)) {
    call.reply().Error(
        "CHANGED The series' time zone, keep-hours, keep-minutes or precision have changed "
        "meanwhile; run the "
        "import again");
    return false;
  }
  const auto sent = ReadUnionOfSketches(call, call.args().subspan(4, 1), &policy.identity);
  if (!sent || !ReadTotal(call, sent, call.arg(5), batch.visitors, batch.views)) return false;
  batch.fine = sent->fine;
  const auto is_of_day = [&](const rows::Bookmark& bookmark) {
    return std::cmp_equal(bookmark.day, day.number());
  };
  if (!batch.rows.Append(call.arg(6)) || batch.rows.size_bytes() == 0 ||
      !std::ranges::all_of(batch.rows.bookmarks().List(), is_of_day)) {
    return Accept(call, Error("invalid rows; expected what footfall import sends for that day"));
  }
  if (EqualsIgnoringCase(call.arg(7), "timed"))
    return ReadIntervals(call, policy.zone, day, batch.intervals.emplace());
  return (EqualsIgnoringCase(call.arg(7), "untimed") &&
          call.args().size() == kFirstIntervalArgument) ||
         Accept(call, Error("syntax error"));
}

template <bool kReplaces>
void UvImport(Call& call) {
  const std::optional<series::Series> series = ReadSeries(call);
  const std::optional<series::Event> event = series ? ReadEvent(call, *series) : std::nullopt;
  series::Batch batch;
  if (!event || !ReadBatch(call, series->policy(), event->day, batch)) return;
  ReplyWith(call, kReplaces ? ReplaceDay(call.database(), *series, *event, batch,
                                         MayUseKeys(call, acl::Access::kWrite))
                            : ImportBatch(call.database(), *series, *event, batch));
}

void UvImported(Call& call) {
  const std::optional<series::Query> query = ReadQuery(call);
  if (!query) return;
  if (query->period.days.size() != 1 || query->period.intervals)
    return call.reply().Error("ERR expected one day, such as 2026-11-07");
  const calendar::Day day = query->period.days.first;
  const series::Series series(call.database(), call.arg(1), *query->series.front().policy);
  const bool may_read_views = call.session().user->MayAccess(
      series.KeyName(series::Measure::kViews, {calendar::Unit::kDay, day}), acl::Access::kRead);
  call.reply().Map(3);
  call.reply()
      .Field("has-visitors")
      .Integer(series.Keys(series::Measure::kVisitors).At(day.number()) != 0 ? 1 : 0);
  call.reply().Field("views").Integer(may_read_views ? ViewsOf(series, day) : 0);
  call.reply().Field("bookmarks").Bulk(BookmarksOf(series, day).Encode());
}

constexpr std::string_view kBatchSyntax =
    "series day terms sketch views rows <TIMED|UNTIMED> [<HOUR|MINUTE> start sketch views ...]";

// clang-format off
constexpr Command kSeriesImportCommands[] = {
    {.name = "uv.import", .syntax = kBatchSyntax, .arity = -8,
     .flags = kWrite | kDenyOom | kNamesSeries, .keys = kWritesKey, .acl = acl::kString,
     .forbidden_key = FindForbiddenTarget, .handler = UvImport<false>,
     .summary = "Adds what footfall import has counted of one day, unless the day has those lines."},
    {.name = "uv.replace", .syntax = kBatchSyntax, .arity = -8,
     .flags = kWrite | kDenyOom | kNamesSeries, .keys = kWritesKey, .acl = acl::kKeyspace,
     .forbidden_key = FindForbiddenTarget, .handler = UvImport<true>,
     .summary = "Deletes a day and imports it, in one step."},
    {.name = "uv.imported", .syntax = "series day", .arity = 3,
     .flags = kReadOnly | kNamesSeries | kReadsDirectory, .keys = kReadsKey, .acl = acl::kString,
     .forbidden_key = FindForbiddenDay, .handler = UvImported,
     .summary = "Tells footfall import which lines of a day have been imported."},
};
// clang-format on

}  // namespace

Family SeriesImportCommands() {
  return {"Importing logs", "hyperloglog", 0, kSeriesImportCommands};
}

}  // namespace footfall::commands
