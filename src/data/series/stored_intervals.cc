#include "data/series/stored_intervals.h"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "base/numbers.h"
#include "data/series/writer.h"

namespace footfall::series {
namespace {

using calendar::kResolutions;
using calendar::Zone;

constexpr std::string_view kFedKind = "fed";  // By the number of its day.

constexpr IntervalKinds KindsOf(Resolution resolution) {
  return kIntervalKinds[static_cast<int>(resolution)];
}

std::int64_t DeadlineAfter(std::int64_t end_ms, int keep, Resolution resolution) {
  return end_ms + keep * UsualLengthMs(resolution);
}

// So that a receipt changes once a minute at most.
std::int64_t EndOfMinute(std::int64_t time_ms) {
  return Zone().StartOfInterval(time_ms, Resolution::kMinute) + UsualLengthMs(Resolution::kMinute);
}

// It refers to the key's bytes.
struct Receipt {
  static std::optional<Receipt> In(ReservedKey& stored) {
    const std::string_view text = stored.bytes();
    const std::size_t first = text.find(' ');
    const std::size_t last = text.rfind(' ');
    if (first == last) return std::nullopt;
    const std::int64_t keep = ParseInteger(text.substr(0, first)).value_or(0);
    const auto whole_from_ms = ParseInteger(text.substr(first + 1, last - first - 1));
    if (keep < 1 || keep > calendar::kMaxKeepMinutes || !whole_from_ms) return std::nullopt;
    return Receipt{static_cast<int>(keep), *whole_from_ms, text.substr(last + 1)};
  }

  void StoreIn(const keyspace::Database& database, ReservedKey& stored,
               std::int64_t deadline_ms) const {
    const std::string text = fmt::format("{} {} {}", keep, whole_from_ms, zone);
    stored.key.Set(keyspace::Value::FromBytes(text), deadline_ms);
    database.Log({"SET", stored.name, text, "PXAT", std::to_string(deadline_ms)});
  }

  int keep;
  std::int64_t whole_from_ms;
  std::string_view zone;
};

void NoteUnfed(const DetailsOf& details, Resolution resolution, Day day, std::int64_t time_ms) {
  if (!details.may_have_intervals()) return;
  ReservedKey stored = details.Open(KindsOf(resolution).receipt, day.number());
  std::optional<Receipt> receipt = Receipt::In(stored);
  if (!receipt || receipt->whole_from_ms > time_ms ||
      stored.key.deadline_ms() == keyspace::kNoDeadline)
    return;
  // Those of a day that has yet to begin could be of any time in it.
  const Zone zone = Zone::Load(receipt->zone).value_or(Zone());
  receipt->whole_from_ms = day > zone.DayAt(time_ms) ? zone.StartOf(day + 1) : EndOfMinute(time_ms);
  receipt->StoreIn(details.database, stored, stored.key.deadline_ms());
}

// Just after a change of zone, an interval's visitors may have gone to the day before or after.
bool HasNeighbourInAnotherZone(const Series& series, Resolution resolution, Day day) {
  return std::ranges::any_of(std::array{day - 1, day + 1}, [&](Day neighbour) {
    ReservedKey stored = series.details().Open(KindsOf(resolution).receipt, neighbour.number());
    const std::optional<Receipt> receipt = Receipt::In(stored);
    return receipt && receipt->zone != series.policy().zone.name();
  });
}

// Returns the time before which the day's intervals have already gone.
std::int64_t KeepLonger(const Series& series, Resolution resolution, int earlier_keep, int keep,
                        Day day) {
  const Zone& zone = series.policy().zone;
  std::int64_t gone_ms = 0;
  for (std::int64_t start_ms = zone.StartOf(day), last_ms = zone.StartOf(day + 1);
       start_ms < last_ms;) {
    const std::int64_t end_ms = zone.EndOfInterval(start_ms, resolution);
    if (DeadlineAfter(end_ms, earlier_keep, resolution) <= series.RetentionTime()) gone_ms = end_ms;
    for (const std::string_view kind : {KindsOf(resolution).visitors, KindsOf(resolution).views}) {
      ReservedKey stored = series.details().Open(kind, start_ms / 1000);
      if (!stored.key.exists() || gone_ms == end_ms) continue;
      const std::int64_t deadline_ms = DeadlineAfter(end_ms, keep, resolution);
      stored.key.ExpireAt(deadline_ms);
      series.database().Log({"PEXPIREAT", stored.name, std::to_string(deadline_ms)});
    }
    start_ms = end_ms;
  }
  return gone_ms;
}

void KeepReceipt(const Series& series, Resolution resolution, int keep, Day day,
                 bool had_visitors) {
  const Zone& zone = series.policy().zone;
  ReservedKey stored = series.details().Open(KindsOf(resolution).receipt, day.number());
  const std::optional<Receipt> earlier = Receipt::In(stored);
  const bool goes_on = earlier && earlier->zone == zone.name();
  if (goes_on && earlier->keep == keep) return;
  const std::int64_t deadline_ms = DeadlineAfter(zone.StartOf(day + 1), keep, resolution);
  if (deadline_ms <= series.RetentionTime()) return;

  std::int64_t whole_from_ms = 0;
  if (goes_on) {
    if (keep > earlier->keep)
      whole_from_ms = KeepLonger(series, resolution, earlier->keep, keep, day);
  } else if (earlier || had_visitors || HasNeighbourInAnotherZone(series, resolution, day)) {
    whole_from_ms = EndOfMinute(series.database().context().now_ms);
  }
  Receipt{keep, std::max(whole_from_ms, earlier ? earlier->whole_from_ms : 0), zone.name()}.StoreIn(
      series.database(), stored, deadline_ms);
}

// Redis changes a day's sketch without a word to its receipts. So the visitors who fed the
// intervals are kept too, and a read compares the two.
void NoteFed(const Series& series, Day day, std::span<const hll::Register> visitors,
             bool had_visitors) {
  ReservedKey fed = series.details().Open(kFedKind, day.number());
  const bool is_new = !fed.key.exists();
  std::int64_t deadline_ms = 0;
  if (is_new) {
    for (const Resolution resolution : kResolutions) {
      const std::optional<int> keep = series.policy().Keep(resolution);
      if (keep && !had_visitors)
        deadline_ms = std::max(
            deadline_ms, DeadlineAfter(series.policy().zone.StartOf(day + 1), *keep, resolution));
    }
    if (deadline_ms <= series.RetentionTime()) return;
    fed.key.Set(keyspace::Value(hll::Sketch()), deadline_ms);
  }
  if (fed.key.value().sketch() == nullptr) return;
  absl::InlinedVector<hll::Register, 16> copy(visitors.begin(), visitors.end());
  RaiseSketch(series.database(), fed.key, copy);
  if (is_new) series.database().Log({"PEXPIREAT", fed.name, std::to_string(deadline_ms)});
}

bool HasUnfedVisitors(const Series& series, Day day) {
  const ReservedKey fed = series.details().Open(kFedKind, day.number());
  const hll::Sketch* fed_visitors = fed.key.exists() ? fed.key.value().sketch() : nullptr;
  bool has_some = false;
  series.ForEachKey(Measure::kVisitors, series.KeysIn(Measure::kVisitors, {day, day}),
                    [&](keyspace::KeyHandle& key, Span) {
                      const hll::Sketch* all = key.value().sketch();
                      has_some |= fed_visitors != nullptr && all != nullptr &&
                                  !fed_visitors->registers().IsSameAs(all->registers()) &&
                                  !hll::Covers({&fed_visitors, 1}, *all);
                    });
  return has_some;
}

void Feed(const Series& series, Resolution resolution, int keep, std::int64_t time_ms,
          std::span<const hll::Register> visitors, std::int64_t views) {
  const Zone& zone = series.policy().zone;
  const keyspace::Database& database = series.database();
  const std::int64_t start_ms = zone.StartOfInterval(time_ms, resolution);
  ReservedKey sketch = series.details().Open(KindsOf(resolution).visitors, start_ms / 1000);
  ReservedKey counter = series.details().Open(KindsOf(resolution).views, start_ms / 1000);
  absl::InlinedVector<hll::Register, 16> copy(visitors.begin(), visitors.end());
  if (sketch.key.exists() && sketch.key.value().sketch() != nullptr && counter.key.exists() &&
      counter.key.value().integer() != nullptr) {
    RaiseSketch(database, sketch.key, copy);
    counter.key.Increment(views);
    return database.LogIncrement(counter.name, views);
  }

  const std::int64_t deadline_ms =
      DeadlineAfter(zone.EndOfInterval(start_ms, resolution), keep, resolution);
  if (deadline_ms <= series.RetentionTime()) return;
  sketch.Remove(database);
  sketch.key.Set(keyspace::Value(hll::Sketch()), deadline_ms);
  RaiseSketch(database, sketch.key, copy);
  database.Log({"PEXPIREAT", sketch.name, std::to_string(deadline_ms)});
  counter.key.Set(keyspace::Value(views), deadline_ms);
  database.Log({"SET", counter.name, std::to_string(views), "PXAT", std::to_string(deadline_ms)});
}

// Calls `visit(kind, number)` for every key that those days' intervals may have.
void ForEachName(const DetailsOf& details, Days days,
                 absl::FunctionRef<void(std::string_view, std::int64_t)> visit) {
  const Day today = Zone().DayAt(
      details.database.partition(details.shard).RetentionTime(details.database.context().now_ms));
  const Day first = std::max(days.first, today - calendar::kMaxKeepHours / 24 - 2);
  for (Day day = first; day <= std::min(days.last, today + 3) && details.may_have_intervals();
       ++day) {
    visit(kFedKind, day.number());
    for (const Resolution resolution : kResolutions) {
      const IntervalKinds kinds = KindsOf(resolution);
      ReservedKey stored = details.Open(kinds.receipt, day.number());
      const std::optional<Receipt> receipt = Receipt::In(stored);
      if (!receipt) continue;
      const Zone zone = Zone::Load(receipt->zone).value_or(Zone());
      for (std::int64_t at_ms = zone.StartOf(day), end_ms = zone.StartOf(day + 1); at_ms < end_ms;
           at_ms = zone.EndOfInterval(at_ms, resolution)) {
        visit(kinds.visitors, at_ms / 1000);
        visit(kinds.views, at_ms / 1000);
      }
      visit(kinds.receipt, day.number());
    }
  }
}

}  // namespace

void AddToIntervals(const Series& series, Day day, std::optional<std::int64_t> time_ms,
                    std::span<const hll::Register> visitors, bool had_visitors) {
  if (!time_ms) return NoteVisitorsInNoInterval(series.details(), day);
  if (series.policy().keeps_intervals()) NoteFed(series, day, visitors, had_visitors);
  for (const Resolution resolution : kResolutions) {
    if (const std::optional<int> keep = series.policy().Keep(resolution)) {
      KeepReceipt(series, resolution, *keep, day, had_visitors);
      Feed(series, resolution, *keep, *time_ms, visitors, std::ssize(visitors));
    } else {
      NoteUnfed(series.details(), resolution, day, *time_ms);
    }
  }
}

void AddToIntervals(const Series& series, Day day, std::span<const IntervalTotal> totals,
                    std::span<const hll::Register> visitors, bool had_visitors) {
  if (series.policy().keeps_intervals()) NoteFed(series, day, visitors, had_visitors);
  for (const Resolution resolution : kResolutions) {
    const std::optional<int> keep = series.policy().Keep(resolution);
    if (!keep) {
      NoteUnfed(series.details(), resolution, day, series.database().context().now_ms);
      continue;
    }
    KeepReceipt(series, resolution, *keep, day, had_visitors);
    for (const IntervalTotal& total : totals) {
      if (total.resolution == resolution)
        Feed(series, resolution, *keep, total.start_ms, total.visitors, total.views);
    }
  }
}

void NoteVisitorsInNoInterval(const DetailsOf& details, Day day) {
  for (const Resolution resolution : kResolutions)
    NoteUnfed(details, resolution, day, details.database.context().now_ms);
}

void RemoveIntervals(const DetailsOf& details, Days days) {
  ForEachName(details, days, [&](std::string_view kind, std::int64_t number) {
    details.Open(kind, number).Remove(details.database);
  });
}

void MoveIntervals(const DetailsOf& from, const DetailsOf& to) {
  RemoveIntervals(to, calendar::kAllTime.days());
  ForEachName(from, calendar::kAllTime.days(), [&](std::string_view kind, std::int64_t number) {
    ReservedKey target = to.Open(kind, number);
    from.Open(kind, number).MoveTo(from.database, target);
  });
}

IntervalReader::Interval IntervalReader::Read(std::int64_t start_ms, std::int64_t end_ms) {
  Interval interval{series_.policy().zone.DayAt(start_ms), State::kMissing};
  if (day_ != interval.day) LookAt(interval.day);
  if (!has_visitors_) return interval;
  if (DeadlineAfter(end_ms, keep_, resolution_) <= series_.RetentionTime())
    return {interval.day, State::kExpired};

  interval.state = start_ms < whole_from_ms_ ? State::kPartial : State::kWhole;
  const ReservedKey sketch = series_.details().Open(KindsOf(resolution_).visitors, start_ms / 1000);
  if (!sketch.key.exists()) return interval;
  const ReservedKey counter = series_.details().Open(KindsOf(resolution_).views, start_ms / 1000);
  interval.visitors = &sketch.key.value();
  interval.views = counter.key.exists() ? counter.key.value().ToInteger().value_or(0) : 0;
  return interval;
}

void IntervalReader::LookAt(Day day) {
  ReservedKey stored = series_.details().Open(KindsOf(resolution_).receipt, day.number());
  const std::optional<Receipt> receipt = Receipt::In(stored);
  const bool applies = receipt && receipt->zone == series_.policy().zone.name();
  day_ = day;
  has_visitors_ = receipt || HasHadVisitors(series_, series_.ReadLedger(), day) ||
                  HasNeighbourInAnotherZone(series_, resolution_, day);
  keep_ = applies ? receipt->keep : series_.policy().Keep(resolution_).value_or(0);
  const bool is_trusted =
      applies && (receipt->whole_from_ms > 0 || !HasUnfedVisitors(series_, day));
  whole_from_ms_ =
      is_trusted ? receipt->whole_from_ms : EndOfMinute(series_.database().context().now_ms);
}

bool HasHadVisitors(const Series& series, const Ledger& ledger, Day day) {
  return series.Keys(Measure::kVisitors).At(day.number()) != 0 ||
         !ledger.PartsOf(day, Measure::kVisitors).empty();
}

}  // namespace footfall::series
