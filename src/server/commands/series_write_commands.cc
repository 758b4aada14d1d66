#include <cstdint>
#include <optional>
#include <utility>

#include "base/text.h"
#include "data/calendar/event_time.h"
#include "data/series/editing.h"
#include "data/series/writer.h"
#include "server/commands/arguments.h"
#include "server/commands/families.h"
#include "server/commands/series_access.h"
#include "server/commands/series_arguments.h"
#include "server/dispatch/permissions.h"
#include "sketch/hll/redis_bytes.h"

namespace footfall::commands {
namespace {

struct Event {
  calendar::Day day;
  series::Spans targets;
};

// The time in argument 2, and the spans that take an event at that time.
std::optional<Event> ReadEvent(Call& call, const series::Series& series) {
  const calendar::Policy& policy = series.policy();
  const auto time = calendar::ParseEventTime(call.arg(2), policy.zone, call.now_ms());
  if (!time.ok()) return Refuse(call, fmt::format("ERR {}", Message(time.status())));

  if (time->is_far_ahead) {
    call.worker().counters.future_events.Add();
    return Refuse(call, fmt::format("FUTURE Time {} is more than a day ahead; today is {} in {}",
                                    Quoted(call.arg(2)), calendar::Label(series.Today()),
                                    policy.zone.name()));
  }
  const calendar::Day today = series.RetentionDay();
  series::Spans targets = series::TargetsOf(policy, time->day, today);
  if (targets.empty() || !targets.front().is_day()) call.worker().counters.late_events.Add();
  if (targets.empty()) {
    return Refuse(call, fmt::format("LATE Day {} is no longer kept, nor is any roll-up of it; the "
                                    "oldest day kept is {}",
                                    calendar::Label(time->day),
                                    calendar::Label(today - policy.keep_days.value_or(0))));
  }
  if (const auto key = FindForbiddenAmong(*call.session().user, series.name(), policy, targets,
                                          call.command().Is(kHashesElements))) {
    DenyKey(call, *key);
    return std::nullopt;
  }
  return Event{time->day, std::move(targets)};
}

void ReplyWith(Call& call, const std::optional<series::Failure>& failure) {
  failure ? RefuseSeries(call, *failure) : call.reply().Ok();
}

void FindTodaysKeys(Request& request, Worker& worker) {
  if (request.todays_keys) return;
  request.todays_keys.emplace(request.keys.front(), request.args[2], worker.policies,
                              worker.services.keyspace, worker.now_ns / 1'000'000);
}

// Nearly every visit is to today's keys, as an earlier visit has left them. False, with nothing
// changed, for any other.
[[gnu::flatten]] bool AddToTodaysKeys(Call& call) {
  const std::optional<series::TodaysKeys>& today = call.request().todays_keys;
  if (!today || !today->AreCurrent(call.services().catalogue.policies(), call.now_ms()))
    return false;
  if (call.settings().checks_slots() && keyspace::HashTagOf(call.arg(1)).empty()) return false;
  const acl::User& user = *call.session().user;
  const auto is_ready = [&](const keyspace::KeyHandle& key) {
    return key.exists() &&
           (key.deadline_ms() != keyspace::kNoDeadline || !today->need_deadlines()) &&
           (user.unrestricted() || user.MayAccess(key.name(), acl::Access::kWrite));
  };
  keyspace::KeyHandle sketch = call.Open(today->keys().front());
  const hll::Sketch* visitors = is_ready(sketch) ? sketch.value().sketch() : nullptr;
  if (visitors == nullptr || !visitors->registers().AreGenuine()) return false;

  const keyspace::Database database = call.database();
  if (today->keys().size() > 1) {
    keyspace::KeyHandle counter = call.Open(today->keys().back());
    const std::int64_t views = std::ssize(call.elements());
    const std::int64_t* before = is_ready(counter) ? counter.value().integer() : nullptr;
    if (before == nullptr || *before > INT64_MAX - views) return false;
    counter.Increment(views);
    database.LogIncrement(counter.name(), views);
  }
  series::RaiseSketch(database, sketch, call.elements());
  return true;
}

void UvAdd(Call& call) {
  if (AddToTodaysKeys(call)) return call.reply().Ok();
  const std::optional<series::Series> series = ReadSeries(call);
  const std::optional<Event> event = series ? ReadEvent(call, *series) : std::nullopt;
  if (event)
    ReplyWith(call,
              AddVisitors(call.database(), *series, event->day, event->targets, call.elements()));
}

std::optional<hll::Sketch> ReadUnionOfSketches(Call& call, resp::Arguments sketches) {
  hll::Sketch all;
  for (const std::string_view bytes : sketches) {
    const absl::StatusOr<hll::Sketch> sketch = hll::Decode(bytes);
    if (!sketch.ok()) {
      constexpr std::size_t kShownBytes = 24;
      return Refuse(
          call, fmt::format("ERR invalid sketch {} of {} bytes: {}; expected a reply such "
                            "as that to UV.SKETCH uv:{{home}} today",
                            Quoted(bytes, kShownBytes), bytes.size(), Message(sketch.status())));
    }
    all.Merge({{&*sketch}}, call.settings().hll_sparse_max_bytes);
  }
  if (all.registers().AreGenuine()) return all;
  return Refuse(call,
                "ERR invalid sketch: its registers are higher than any visitors can make them; "
                "expected a reply such as that to UV.SKETCH uv:{home} today");
}

void UvMerge(Call& call) {
  const std::optional<series::Series> series = ReadSeries(call);
  const auto given = series ? ReadUnionOfSketches(call, call.args().subspan(3)) : std::nullopt;
  const std::optional<Event> event = given ? ReadEvent(call, *series) : std::nullopt;
  if (event)
    ReplyWith(call, MergeVisitors(call.database(), *series, event->day, event->targets, *given));
}

void UvDel(Call& call) {
  const std::optional<series::Query> query = ReadQuery(call);
  if (!query) return;
  const series::Series series(call.database(), call.arg(1), *query->series.front().policy);
  std::int64_t day_count = 0;
  const auto failure =
      DeletePeriod(series, query->period, MayUseKeys(call, acl::Access::kWrite), day_count);
  failure ? RefuseSeries(call, *failure) : call.reply().Integer(day_count);
}

void UvRename(Call& call) {
  const std::optional<series::Series> from = ReadSeries(call, 1);
  const std::optional<series::Series> to = from ? ReadSeries(call, 2) : std::nullopt;
  if (to)
    ReplyWith(call, series::Rename(*from, *to, MayUseKeys(call, acl::Access::kReadWrite),
                                   MayUseKeys(call, acl::Access::kWrite)));
}

constexpr KeySpec kMovesSeries = {1, 2, 1, acl::Access::kReadWrite, acl::Access::kWrite};

// clang-format off
constexpr Command kSeriesWriteCommands[] = {
    {.name = "uv.add", .syntax = "series time visitor [visitor ...]", .arity = -4,
     .flags = kWrite | kDenyOom | kFast | kHashesElements | kNamesSeries | kPreparesAhead,
     .keys = kWritesKey, .acl = acl::kHyperLogLog,
     .prepare = FindTodaysKeys, .forbidden_key = FindForbiddenTarget, .handler = UvAdd,
     .summary = "Counts visitors, and a view for each, on the day of that time. * is now."},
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
