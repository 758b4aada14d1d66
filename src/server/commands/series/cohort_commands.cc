#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"
#include "data/reports/comparisons.h"
#include "server/commands/common/arguments.h"
#include "server/commands/series/access.h"
#include "server/commands/series/arguments.h"
#include "server/commands/series/families.h"
#include "server/commands/series/reading.h"
#include "server/commands/series/replies.h"

namespace footfall::commands {
namespace {

using calendar::Day;
using calendar::Days;
using calendar::Unit;
using series::Query;
using series::Reading;
using series::Visitors;
using Detail = series::Reader::Detail;

constexpr std::size_t kMaxCohorts = 400;  // The cells grow with the square of this.
constexpr std::size_t kMaxFunnelSteps = 32;

void RefuseThreeSets(Call& call, std::string_view what) {
  call.reply().Error(fmt::format(
      "ERR {} compares three or more sets of visitors, and so needs precision high, both in the "
      "series' policy and on every day that it reads; see UV.POLICY SET",
      what));
}

// The count and its bounds, as three elements of an array.
void WriteWithBounds(resp::Writer& reply, const fine::Cardinality& visitors) {
  for (const std::uint64_t number : {visitors.count, visitors.bounds.low, visitors.bounds.high})
    reply.Integer(static_cast<std::int64_t>(number));
}

// These are false if they have replied with an error.

// The query's series and filter, on those days.
bool ReadWholeDays(Call& call, Query query, Days days, std::vector<Visitors>& list) {
  query.period = {days};
  Reading reading;
  if (!Read(call, query, Detail::kCount, reading) || !CheckNothingLacks(call, query, reading))
    return false;
  list.push_back(std::move(reading.visitors));
  return true;
}

// Whatever is held of the series before that day, with no filter.
bool ReadHistory(Call& call, Query query, Day day, Reading& reading) {
  query.filter.clear();
  query.period = {
      .days = {calendar::kFirstDay, day - 1}, .is_from_start = true, .takes_open_roll_ups = true};
  if (day > calendar::kFirstDay) return Read(call, query, Detail::kReport, reading);
  reading.visitors.WantFine();
  return true;
}

// How far back the earlier days are known.
struct Reach {
  std::optional<Day> since;  // The first held day after any gap.
  std::optional<Day> gap;    // The last day that lacks visitors, unless it has only aged out.
};

Reach ReachOf(const Reading& history) {
  Reach reach;
  bool has_held = false;
  for (const RunMap::Run& run : history.days.runs()) {
    const Days days{Day::FromNumber(run.first), Day::FromNumber(run.last)};
    has_held |= (run.value & series::kHeld) != 0;
    if ((run.value & series::kLacking) != 0) {
      if (has_held || (history.unread_since && days.last >= *history.unread_since))
        reach = {.gap = days.last};
    } else if (!reach.since) {
      // A roll-up of all time that was found says nothing of its start.
      reach.since = std::clamp(history.known_days.value_or(days).first, days.first, days.last);
    }
  }
  return reach;
}

void UvNew(Call& call) {
  const std::optional<Question> question = ReadQuestion(call, {.filters = true});
  if (!question || !Accept(call, CheckWholeDays(question->query.period, "UV.NEW"))) return;
  const Query& query = question->query;
  Reading reading;
  Reading history;
  if (!Read(call, query, Detail::kCount, reading) || !CheckNothingLacks(call, query, reading) ||
      !ReadHistory(call, query, query.period.days.first, history))
    return;
  if (!reading.visitors.found()) return call.reply().Null();

  const auto [fresh, returning] = NewcomersOf(reading.visitors, history.visitors);
  const Reach reach = ReachOf(history);
  call.reply().Map(6);
  WriteCounts(call.reply(), {{"new", fresh.count},
                             {"low", fresh.bounds.low},
                             {"high", fresh.bounds.high},
                             {"exact", fresh.is_exact && !reach.gap ? 1 : 0},
                             {"returning", returning}});
  WriteOrNull(call.reply().Field("since"), reach.since);
}

// Those up to today, each cut to the period.
std::optional<std::vector<Days>> ReadSteps(Call& call, const Query& query, Unit unit) {
  if (!Accept(call, CheckWholeDays(query.period, "UV.RETENTION"))) return std::nullopt;
  const std::optional<Days> days = ReadDaysOfSteps(call, query, unit);
  if (!days) return std::nullopt;
  std::vector<Days> steps;
  for (Day day = days->first; day <= std::min(days->last, query.today);
       day = StartAfter(day, unit, 1))
    steps.push_back({day, std::min(Around(day, unit).last, days->last)});
  if (steps.size() <= kMaxCohorts) return steps;
  return Refuse(call, fmt::format("ERR {} cohorts are over the limit of {}; give a shorter period "
                                  "or a longer step",
                                  steps.size(), kMaxCohorts));
}

// For fine::FollowCohorts: the history, and then each step but the last, with no filter.
bool ReadEarlierVisitors(Call& call, Query query, std::span<const Days> steps,
                         std::vector<Visitors>& earlier) {
  Reading history;
  if (!ReadHistory(call, query, steps.front().first, history)) return false;
  if (const std::optional<Day> gap = ReachOf(history).gap) {
    call.reply().Error(fmt::format(
        "EXPIRED Who is new cannot be told, as the visitors of {} are lost, or kept only together "
        "with those of the period; start it with a month, or later",
        Label(*gap)));
    return false;
  }
  earlier.push_back(std::move(history.visitors));
  query.filter.clear();
  return std::ranges::all_of(steps.first(steps.size() - 1),
                             [&](Days days) { return ReadWholeDays(call, query, days, earlier); });
}

void UvRetention(Call& call) {
  const std::optional<Unit> unit = ParseUnit(call.arg(3));
  if (!unit) {
    return call.reply().Error(
        fmt::format("ERR invalid step {}; expected DAY, WEEK or MONTH", Quoted(call.arg(3))));
  }
  const auto question = ReadQuestion(call, {.filters = true, .flag = "NEW"}, /*fixed_words=*/1);
  const auto steps = question ? ReadSteps(call, question->query, *unit) : std::nullopt;
  if (!question || !steps) return;
  std::vector<Visitors> visitors;
  std::vector<Visitors> earlier;
  for (const Days days : *steps) {
    if (!ReadWholeDays(call, question->query, days, visitors)) return;
  }
  if (question->options.has_flag && !steps->empty() &&
      !ReadEarlierVisitors(call, question->query, *steps, earlier))
    return;
  const std::optional<std::vector<fine::Cohort>> cohorts = CohortsOf(visitors, earlier);
  if (!cohorts) return RefuseThreeSets(call, "the retention of NEW visitors");

  resp::Writer& reply = call.reply();
  reply.Array(cohorts->size());
  for (std::size_t step = 0; const fine::Cohort& cohort : *cohorts) {
    reply.Array(3);
    reply.Bulk(Label((*steps)[step++].first, *unit));
    reply.Integer(static_cast<std::int64_t>(cohort.size.count));
    reply.Array(cohort.returning.size());
    for (const fine::Cardinality& cell : cohort.returning) {
      reply.Array(3);
      WriteWithBounds(reply, cell);
    }
  }
}

absl::Status CheckFunnel(const Query& query, std::string_view dimension, resp::Arguments values) {
  FOOTFALL_RETURN_IF_ERROR(CheckWholeDays(query.period, "UV.FUNNEL"));
  FOOTFALL_RETURN_IF_ERROR(rows::CheckDimension(dimension));
  if (values.size() > kMaxFunnelSteps)
    return Error("{} steps are over the limit of {}", values.size(), kMaxFunnelSteps);
  for (const std::string_view value : values) FOOTFALL_RETURN_IF_ERROR(rows::CheckValue(value));
  return absl::OkStatus();
}

void UvFunnel(Call& call) {
  const std::string_view dimension = call.arg(3);
  const resp::Arguments values = call.args().subspan(4);
  const std::optional<Query> query = ReadQuery(call);
  Reading all;
  if (!query || !Accept(call, CheckFunnel(*query, dimension, values)) ||
      !Read(call, *query, Detail::kRows, all) || !CheckNothingLacks(call, *query, all))
    return;

  for (rows::Source& source : all.rows) source.contents.PackVisits();  // Once, for all steps.
  std::vector<Visitors> steps;
  steps.reserve(values.size());
  for (const std::string_view value : values) {
    Reading step{.rows = all.rows};
    if (query->wants_fine()) step.visitors.WantFine();
    series::Reader::AddUpRows({{.dimension = dimension, .values = {value}}}, step);
    if (!CheckNothingLacks(call, *query, step)) return;
    steps.push_back(std::move(step.visitors));
  }
  const std::optional<std::vector<fine::Cardinality>> counts = FunnelOf(steps);
  if (!counts) return RefuseThreeSets(call, "a funnel of more than two steps");

  call.reply().Array(values.size());
  for (std::size_t step = 0; step < values.size(); ++step) {
    call.reply().Array(4);
    call.reply().Bulk(values[step]);
    WriteWithBounds(call.reply(), (*counts)[step]);
  }
}

// clang-format off
constexpr Command kSeriesCohortCommands[] = {
    {.name = "uv.new", .syntax = "series period [<WHERE|LIKE> dimension value ...]", .arity = -3,
     .flags = kReadsSeries, .keys = kReadsKey, .acl = acl::kHyperLogLog,
     .prepare = ReleaseShards, .forbidden_key = FindForbiddenDay, .handler = UvNew,
     .summary = "Gives a period's visitors who were seen on no earlier day, with 95% bounds, and "
                "those who were."},
    {.name = "uv.retention",
     .syntax = "series period <DAY|WEEK|MONTH> [NEW] [<WHERE|LIKE> dimension value ...]",
     .arity = -4,
     .flags = kReadsSeries, .keys = kReadsKey, .acl = acl::kHyperLogLog,
     .prepare = ReleaseShards, .forbidden_key = FindForbiddenDay, .handler = UvRetention,
     .summary = "Gives each step's visitors, or its new ones, and how many of them came back in "
                "each later step, with 95% bounds."},
    {.name = "uv.funnel", .syntax = "series period dimension value [value ...]", .arity = -5,
     .flags = kReadsSeries, .keys = kReadsKey, .acl = acl::kHyperLogLog,
     .prepare = ReleaseShards, .forbidden_key = FindForbiddenDay, .handler = UvFunnel,
     .summary = "Gives for each value the visitors who were seen with it and with all before it, "
                "with 95% bounds."},
};
// clang-format on

}  // namespace

Family SeriesCohortCommands() {
  return {"New visitors, cohorts and funnels", "hyperloglog", 0, kSeriesCohortCommands};
}

}  // namespace footfall::commands
