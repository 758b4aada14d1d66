#include <optional>
#include <span>

#include "base/text.h"
#include "data/calendar/event_time.h"
#include "data/series/deposit.h"
#include "server/commands/arguments.h"
#include "server/commands/effects.h"
#include "server/commands/families.h"
#include "server/commands/series_arguments.h"
#include "server/dispatch/permissions.h"
#include "sketch/hll/redis_bytes.h"

namespace footfall::commands {
namespace {

// The spans that take an event at the time in argument 2.
std::optional<series::Spans> ReadTargets(Call& call, const series::Series& series) {
  const calendar::Zone& zone = series.policy().zone;
  const auto time = calendar::ParseEventTime(call.arg(2), zone, call.now_ms());
  if (!time.ok()) return Refuse(call, fmt::format("ERR {}", Message(time.status())));

  const calendar::Day today = zone.DayAt(call.now_ms());
  if (time->is_far_ahead) {
    call.worker().counters.future_events.Add();
    return Refuse(call, fmt::format("FUTURE Time {} is more than a day ahead; today is {} in {}",
                                    Quoted(call.arg(2)), calendar::Label(today), zone.name()));
  }
  series::Spans targets = series.TargetsOf(time->day, today);
  if (targets.empty()) {
    call.worker().counters.late_events.Add();
    return Refuse(call,
                  fmt::format("LATE Day {} is no longer kept, nor is any roll-up of it; the "
                              "oldest day kept is {}",
                              calendar::Label(time->day),
                              calendar::Label(today - series.policy().keep_days.value_or(0))));
  }
  // Midnight may have come since the dispatcher checked.
  if (const auto name = FindForbiddenTarget(*call.session().user, call.request(),
                                            call.settings().series, call.now_ms())) {
    DenyKey(call, *name);
    return std::nullopt;
  }
  return targets;
}

void UvAdd(Call& call) {
  const std::optional<series::Series> series = ReadSeries(call);
  const auto targets = series ? ReadTargets(call, *series) : std::nullopt;
  if (!targets) return;

  series::Deposit deposit(call.database(), *series, *targets);
  absl::Status status = deposit.CheckSketches();
  if (series->policy().count_views) status.Update(deposit.CheckViews(std::ssize(call.elements())));
  if (!status.ok()) return RefuseKeyOfSeries(call, status);

  deposit.ChangeSketches([&](keyspace::KeyHandle& key, bool /*is_new*/) {
    auto visitors = call.request().elements;  // A copy, as each key reorders them.
    std::span<hll::Register> rising = visitors;
    rising = rising.first(key.value().sketch()->registers().KeepUncovered(rising));
    if (rising.empty()) return;
    key.Modify([&](keyspace::Value& value) {
      rising = rising.first(value.sketch()->RaiseAll(rising, call.settings().hll_sparse_max_bytes));
    });
    LogRaised(call, key, rising);
  });
  deposit.AddViews();
  call.reply().Ok();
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
  return all;
}

bool CoversAllOf(const hll::Sketch& sketch, const hll::Sketch& other) {
  hll::Union before(sketch.registers());
  hll::Union after(sketch.registers());
  after.Add(other.registers());
  return before.ranks() == after.ranks();
}

void UvMerge(Call& call) {
  const std::optional<series::Series> series = ReadSeries(call);
  const auto given = series ? ReadUnionOfSketches(call, call.args().subspan(3)) : std::nullopt;
  const auto targets = given ? ReadTargets(call, *series) : std::nullopt;
  if (!targets) return;

  series::Deposit deposit(call.database(), *series, *targets);
  if (const absl::Status status = deposit.CheckSketches(); !status.ok()) {
    return RefuseKeyOfSeries(call, status);
  }
  deposit.ChangeSketches([&](keyspace::KeyHandle& key, bool is_new) {
    if (!is_new && CoversAllOf(*key.value().sketch(), *given)) return;
    key.Modify([&](keyspace::Value& value) {
      value.sketch()->Merge({{&*given}}, call.settings().hll_sparse_max_bytes);
    });
    LogValueKeepingDeadline(call, key);
  });
  call.reply().Ok();
}

// clang-format off
constexpr Command kSeriesWriteCommands[] = {
    {.name = "uv.add", .syntax = "series time visitor [visitor ...]", .arity = -4,
     .flags = kWrite | kDenyOom | kFast | kHashesElements | kNamesSeries, .keys = kWritesKey,
     .acl = acl::kHyperLogLog,
     .forbidden_key = FindForbiddenKeyOfSeries, .handler = UvAdd,
     .summary = "Counts visitors, and a view for each, on the day of that time. * is now."},
    {.name = "uv.merge", .syntax = "series time sketch [sketch ...]", .arity = -4,
     .flags = kWrite | kDenyOom | kNamesSeries, .keys = kWritesKey,
     .acl = acl::kString,
     .forbidden_key = FindForbiddenKeyOfSeries, .handler = UvMerge,
     .summary = "Merges the bytes of sketches into the day of that time. Views do not change."},
};
// clang-format on

}  // namespace

Family SeriesWriteCommands() { return {"Writing series", "hyperloglog", 0, kSeriesWriteCommands}; }

}  // namespace footfall::commands
