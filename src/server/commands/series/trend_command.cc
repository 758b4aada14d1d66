
#include <algorithm>
#include <optional>
#include <string_view>
#include <utility>
#include <variant>

#include "base/text.h"
#include "data/calendar/period.h"
#include "data/reports/trend.h"
#include "data/reports/window.h"
#include "server/commands/common/arguments.h"
#include "server/commands/series/arguments.h"
#include "server/commands/series/reading.h"
#include "server/commands/series/replies.h"

namespace footfall::commands {
namespace {

using calendar::Resolution;
using calendar::Unit;
using Step = std::variant<Unit, Resolution>;

constexpr std::int64_t kMostStepsUnderOneLock = 400;

absl::StatusOr<Step> ParseStep(std::string_view word) {
  if (const std::optional<Unit> unit = ParseUnit(word)) return *unit;
  if (EqualsIgnoringCase(word, "hour")) return Resolution::kHour;
  if (EqualsIgnoringCase(word, "minute")) return Resolution::kMinute;
  return Error("invalid step {}; expected MINUTE, HOUR, DAY, WEEK or MONTH", Quoted(word));
}

absl::StatusOr<series::Intervals> IntervalsOfTrend(const Question& question, Resolution step) {
  const series::Query& query = question.query;
  const series::Period& period = query.period;
  if (!query.filter.empty() || question.options.window_days) {
    return Error(
        "filters and WINDOW need a step of DAY, WEEK or MONTH; hours and minutes only have totals");
  }
  if (period.is_from_start)
    return Error("hours and minutes need a period with a start, such as today or 24h");
  if (period.intervals && period.intervals->resolution == Resolution::kMinute &&
      step == Resolution::kHour) {
    return Error("a period of minutes needs the step MINUTE");
  }
  series::Intervals intervals = period.intervals.value_or(series::Intervals{
      step, query.zone().StartOf(period.days.first), query.zone().StartOf(period.days.last + 1)});
  intervals.resolution = step;
  FOOTFALL_RETURN_IF_ERROR(
      query.CheckIntervals(step, (intervals.end_ms - intervals.start_ms) / UsualLengthMs(step)));
  return intervals;
}

void ReplyWithTrend(Call& call, const std::optional<series::Failure>& failure,
                    const series::Trend& trend) {
  if (failure) return RefuseSeries(call, *failure);
  resp::Writer& reply = call.reply();
  reply.Array(trend.size());
  for (const series::TrendStep& step : trend) {
    reply.Array(4);
    reply.Bulk(step.label);
    WriteOrNull(reply, step.visitors);
    WriteOrNull(reply, step.views);
    reply.Bulk(NameOf(step.status));
  }
}

void AnswerTrend(Call& call, const Question& question, Resolution step) {
  const absl::StatusOr<series::Intervals> intervals = IntervalsOfTrend(question, step);
  if (!Accept(call, intervals.status())) return;
  series::Trend trend;
  ReplyWithTrend(call, ReadTrend(ReaderFor(call), question.query, *intervals, trend), trend);
}

void AnswerTrend(Call& call, const Question& question, Unit step) {
  const series::Query& query = question.query;
  const std::optional<std::int64_t> window = question.options.window_days;
  if (!Accept(call, CheckWholeDays(query.period, "that step"))) return;
  const std::optional<calendar::Days> days = ReadDaysOfSteps(call, query, step);
  if (!days || !Accept(call, query.CheckSize({days->first - (window.value_or(1) - 1), days->last})))
    return;

  const series::Reader reader = ReaderFor(call);
  series::Trend trend;
  ReplyWithTrend(call,
                 window ? ReadRollingTrend(reader, query, *days, step, *window, trend)
                        : ReadTrend(reader, query, *days, step, trend),
                 trend);
}

}  // namespace

void PrepareTrend(Request& request, Worker& worker) {
  const resp::Arguments rest = WordsOfQuery(request).rest;
  const bool is_plain = rest.size() == 1 &&
                        std::holds_alternative<Unit>(ParseStep(rest.front()).value_or(Unit::kDay));
  is_plain ? ReleaseShardsIfOver(kMostStepsUnderOneLock, request, worker)
           : ReleaseShards(request, worker);
}

void UvTrend(Call& call) {
  const absl::StatusOr<Step> step = ParseStep(WordsOfQuery(call.request()).rest.front());
  if (!Accept(call, step.status())) return;
  const auto question = ReadQuestion(call, {.filters = true, .window = true}, /*fixed_words=*/1);
  if (question) std::visit([&](auto each) { AnswerTrend(call, *question, each); }, *step);
}

}  // namespace footfall::commands
