#include <cstdint>
#include <optional>
#include <utility>

#include "data/calendar/event_time.h"
#include "data/series/editing.h"
#include "data/series/stored_intervals.h"
#include "data/series/stored_rows.h"
#include "data/series/writer.h"
#include "server/commands/common/arguments.h"
#include "server/commands/series/access.h"
#include "server/commands/series/arguments.h"
#include "server/commands/series/families.h"

namespace footfall::commands {
namespace {

using series::Event;

void FindDayKeys(Request& request, Worker& worker) {
  if (request.day_keys) return;
  request.day_keys.emplace(request.keys.front(), request.args[2], worker.policies,
                           worker.services.keyspace, worker.now_ms);
}

[[gnu::noinline]] void AddToIntervalsOfDay(Call& call, const series::DayKeys& keys,
                                           std::span<const hll::Register> visitors) {
  const auto time = calendar::ParseEventTime(call.arg(2), keys.policy().zone, call.now_ms());
  AddToIntervals(series::Series(call.database(), call.arg(1), keys.policy()), keys.day(),
                 time.ok() ? time->time_ms : std::nullopt, visitors, /*had_visitors=*/true);
}

// Null unless they are still right.
[[gnu::always_inline]] inline const series::DayKeys* CurrentDayKeys(const Call& call) {
  const std::optional<series::DayKeys>& day = call.request().day_keys;
  return day && day->AreCurrent(call.services().catalogue.policies(), call.now_ms()) ? &*day
                                                                                     : nullptr;
}

[[gnu::noinline]] bool HashAgain(Call& call, const calendar::Policy& policy,
                                 std::span<hll::Register> registers, series::TokenList& tokens) {
  if (!CheckHasIdKey(call, policy)) return false;
  call.services().catalogue.keyring().Hash(policy, call.args().subspan(3, registers.size()),
                                           registers, tokens);
  return true;
}

// The registers come hashed as Redis would, and it hashes them again if the policy wants another
// way. False if it has replied with an error.
[[gnu::always_inline]] inline bool HashByPolicy(Call& call, const series::DayKeys* day,
                                                std::span<hll::Register> registers,
                                                series::TokenList& tokens) {
  const calendar::Policy& policy =
      day != nullptr ? day->policy() : call.policies().For(call.arg(1));
  return policy.hashes_as_redis() || HashAgain(call, policy, registers, tokens);
}

[[gnu::noinline]] void RaiseDay(Call& call, const series::DetailsOf& details,
                                const series::DayKeys& day, keyspace::KeyHandle& key,
                                std::span<hll::Register> visitors,
                                std::span<const fine::Token> tokens) {
  const keyspace::Database database = call.database();
  if (!tokens.empty() && key.matches_fine()) {
    keyspace::KeyHandle fine = details.database.Open(day.keys().back());
    call.worker().hints.Note(day.keys().back(), fine);
    if (fine.exists() && fine.value().fine() != nullptr)
      return series::RaiseBoth(database, key, fine, visitors, tokens);
  }
  RaiseWithFine(details, key, {calendar::Unit::kDay, day.day()}, {tokens},
                [&] { series::RaiseSketch(database, key, visitors); });
  if (day.policy().hashes_as_redis()) key.NotePlain();
}

// Nearly every visit is to a day's keys as an earlier visit has left them. False, with nothing
// changed, for any other. `add_to_rows(DetailsOf, DayKeys)` may say the same. It overwrites
// `visitors`.
template <typename AddToRows>
[[gnu::flatten]] bool AddToDayKeys(Call& call, const series::DayKeys* day,
                                   std::span<hll::Register> visitors,
                                   std::span<const fine::Token> tokens, AddToRows add_to_rows) {
  if (day == nullptr) return false;
  if (call.settings().checks_slots() && keyspace::HashTagOf(call.arg(1)).empty()) return false;
  const acl::User& user = *call.session().user;
  const auto is_ready = [&](const keyspace::KeyHandle& key) {
    return key.exists() &&
           (key.deadline_ms() != keyspace::kNoDeadline || !day->policy().keep_days) &&
           (user.unrestricted() || user.MayAccess(key.name(), acl::Access::kWrite));
  };
  keyspace::KeyHandle sketch = call.Open(day->keys().front());
  const hll::Sketch* earlier = is_ready(sketch) ? sketch.value().sketch() : nullptr;
  if (earlier == nullptr || !earlier->registers().AreGenuine()) return false;

  const keyspace::Database database = call.database();
  const series::DetailsOf details{database.AsStored(), call.arg(1), call.keys().front().shard()};
  if (day->policy().count_views) {
    keyspace::KeyHandle counter = call.Open(day->keys()[1]);
    const std::int64_t views = std::ssize(visitors);
    const std::int64_t* before = is_ready(counter) ? counter.value().integer() : nullptr;
    if (before == nullptr || *before > INT64_MAX - views || !add_to_rows(details, *day))
      return false;
    counter.Increment(views);
    database.LogIncrement(counter.name(), views);
  } else if (!add_to_rows(details, *day)) {
    return false;
  }
  if (day->policy().keeps_intervals() || details.may_have_intervals())
    AddToIntervalsOfDay(call, *day, visitors);
  if (sketch.is_plain()) [[likely]] {
    series::RaiseSketch(database, sketch, visitors);
  } else {
    RaiseDay(call, details, *day, sketch, visitors, tokens);
  }
  return true;
}

[[gnu::noinline]] void NoteVisitorsInNoRow(const series::DetailsOf& details, calendar::Day day) {
  series::StoredRows(details, {calendar::Unit::kDay, day}).NoteVisitorsInNoRow();
}

void UvAdd(Call& call) {
  const auto add_to_no_row = [](const series::DetailsOf& details, const series::DayKeys& keys) {
    if (details.may_exist()) [[unlikely]]
      NoteVisitorsInNoRow(details, keys.day());
    return true;
  };
  const series::DayKeys* day = CurrentDayKeys(call);
  series::TokenList tokens;
  if (!HashByPolicy(call, day, call.elements(), tokens)) return;
  if (AddToDayKeys(call, day, call.elements(), tokens, add_to_no_row)) return call.reply().Ok();
  const std::optional<series::Series> series = ReadSeries(call);
  const std::optional<Event> event = series ? ReadEvent(call, *series) : std::nullopt;
  if (event)
    ReplyWith(call, AddVisitors(call.database(), *series, *event, call.elements(), tokens));
}

void UvVisit(Call& call) {
  hll::Register visitor = hll::Hash(call.arg(3));
  const series::DayKeys* day = CurrentDayKeys(call);
  series::TokenList tokens;
  if (!HashByPolicy(call, day, {&visitor, 1}, tokens)) return;
  rows::Visit visit;
  visit.visitor = visitor;
  if (!tokens.empty()) visit.token = tokens.front();
  if (const absl::Status status = visit.ParseLabels(call.args().subspan(4)); !status.ok()) {
    return call.reply().Error(fmt::format("ERR {}", Message(status)));
  }
  const auto add_to_rows = [&](const series::DetailsOf& details, const series::DayKeys& keys) {
    series::StoredRows stored(details, {calendar::Unit::kDay, keys.day()});
    if (stored.table() == nullptr || !stored.table()->HasRoomForDimensions(visit)) return false;
    stored.Add(visit, series::RowLimitsOf(keys.policy()), /*is_first=*/false);
    return true;
  };
  if (AddToDayKeys(call, day, {&visitor, 1}, tokens, add_to_rows)) return call.reply().Ok();
  const std::optional<series::Series> series = ReadSeries(call);
  const std::optional<Event> event = series ? ReadEvent(call, *series) : std::nullopt;
  if (event) ReplyWith(call, AddVisit(call.database(), *series, *event, visit));
}

void UvMerge(Call& call) {
  const std::optional<series::Series> series = ReadSeries(call);
  if (!series) return;
  const auto given = ReadUnionOfSketches(call, call.args().subspan(3), &series->policy().identity);
  const std::optional<Event> event = given ? ReadEvent(call, *series) : std::nullopt;
  if (!given || !event) return;
  ReplyWith(call, MergeVisitors(call.database(), *series, *event, given->sketch,
                                given->fine ? &*given->fine : nullptr));
}

void UvDel(Call& call) {
  const std::optional<series::Query> query = ReadQuery(call);
  if (!query || !Accept(call, CheckWholeDays(query->period, "UV.DEL"))) return;
  const series::Series series(call.database(), call.arg(1), *query->series.front().policy);
  std::int64_t day_count = 0;
  const auto failure =
      DeletePeriod(series, query->period, MayUseKeys(call, acl::Access::kWrite), day_count);
  failure ? RefuseSeries(call, *failure) : call.reply().Integer(day_count);
}

void UvRename(Call& call) {
  const std::optional<series::Series> from = ReadSeries(call, 1);
  const std::optional<series::Series> to = from ? ReadSeries(call, 2) : std::nullopt;
  if (to && Accept(call, series::CheckIdentity(from->policy().identity, to->policy().identity)))
    ReplyWith(call, series::Rename(*from, *to, MayUseKeys(call, acl::Access::kReadWrite),
                                   MayUseKeys(call, acl::Access::kWrite)));
}

constexpr KeySpec kMovesSeries = {1, 2, 1, acl::Access::kReadWrite, acl::Access::kWrite};

// clang-format off
constexpr Command kSeriesWriteCommands[] = {
    {.name = "uv.add", .syntax = "series time visitor [visitor ...]", .arity = -4,
     .flags = kWrite | kDenyOom | kFast | kHashesElements | kNamesSeries | kPreparesAhead,
     .keys = kWritesKey, .acl = acl::kHyperLogLog,
     .prepare = FindDayKeys, .forbidden_key = FindForbiddenTarget, .handler = UvAdd,
     .summary = "Counts visitors, and a view for each, on the day of that time. * is now."},
    {.name = "uv.visit", .syntax = "series time visitor [dimension value ...]", .arity = -4,
     .flags = kWrite | kDenyOom | kFast | kNamesSeries | kPreparesAhead,
     .keys = kWritesKey, .acl = acl::kHyperLogLog,
     .prepare = FindDayKeys, .forbidden_key = FindForbiddenTarget, .handler = UvVisit,
     .summary = "Counts one visitor and one view, with up to 8 dimensions such as page or source."},
    {.name = "uv.merge", .syntax = "series time sketch [sketch ...]", .arity = -4,
     .flags = kWrite | kDenyOom | kNamesSeries, .keys = kWritesKey, .acl = acl::kString,
     .forbidden_key = FindForbiddenTarget, .handler = UvMerge,
     .summary = "Merges the bytes of sketches into the day of that time. Views do not change."},
    {.name = "uv.del", .syntax = "series period", .arity = 3,
     .flags = kWrite | kNamesSeries, .keys = kWritesKey, .acl = acl::kKeyspace,
     .forbidden_key = FindForbiddenDay, .handler = UvDel,
     .summary = "Deletes a period's visitors and views, and forgets that any were lost. The period "
                "all deletes the series. Answers the number of days."},
    {.name = "uv.rename", .syntax = "series new-name", .arity = 3,
     .flags = kWrite | kNamesSeries, .keys = kMovesSeries, .acl = acl::kKeyspace,
     .forbidden_key = FindForbiddenToday, .handler = UvRename,
     .summary = "Moves a whole series to a name that has no data."},
};
// clang-format on

}  // namespace

Family SeriesWriteCommands() { return {"Writing series", "hyperloglog", 0, kSeriesWriteCommands}; }

}  // namespace footfall::commands
