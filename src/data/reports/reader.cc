#include "data/reports/reader.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>

#include "base/check.h"
#include "data/keyspace/shard_lock.h"
#include "data/reports/elsewhere.h"
#include "data/reports/held_rows.h"
#include "data/series/stored_fine.h"
#include "data/series/stored_intervals.h"

namespace footfall::series {
namespace {

using keyspace::KeyHandle;

// Fewer are as quick to merge again.
constexpr int kKeysWorthCaching = 4;
// Days are also cached in blocks of this many, counted from 1970, which any period can use.
constexpr int kDaysInBlock = 16;
constexpr std::size_t kItemsPerLock = 2048;

int CountSpans(const RunMap& keys) {
  int count = 0;
  for (const RunMap::Run& run : keys.runs()) count += run.last - run.first + 1;
  return count;
}

std::optional<Failure> ReadKeys(const Series& series, const RunMap& keys, bool for_cache,
                                Visitors& visitors) {
  std::optional<Failure> failure;
  series.ForEachKey(Measure::kVisitors, keys, [&](KeyHandle& key, Span span) {
    key.RecordAccess();
    if (for_cache) key.NoteCached();
    const absl::Status status = visitors.Add(key.value());
    if (!status.ok() && !failure) failure = Failure::OfSketch(status, key.name());
    if (visitors.fine() == nullptr) return;
    const fine::Sketch* fine = FindFine(series.details(), key, span);
    fine != nullptr ? visitors.fine()->Add(*fine) : visitors.DropFine();
  });
  return failure;
}

void AppendDays(std::vector<Days>& list, int first, int last) {
  if (!list.empty() && list.back().last.number() + 1 == first) {
    list.back().last = Day::FromNumber(last);
  } else {
    list.push_back({Day::FromNumber(first), Day::FromNumber(last)});
  }
}

std::optional<Failure> ReadIntervals(const Series& series, const Intervals& intervals,
                                     Reading& reading) {
  using enum IntervalReader::State;
  IntervalReader reader(series, intervals.resolution);
  for (std::int64_t start_ms = intervals.start_ms; start_ms < intervals.end_ms;) {
    const std::int64_t end_ms = series.policy().zone.EndOfInterval(start_ms, intervals.resolution);
    const IntervalReader::Interval interval = reader.Read(std::exchange(start_ms, end_ms), end_ms);
    if (interval.state == kMissing) continue;
    const int day = interval.day.number();
    reading.days.SetBits(day, day, interval.state == kExpired ? kLacking : kHeld);
    if (interval.state == kExpired) continue;
    if (interval.state == kPartial) reading.partial_days.Set(day, day, 1);
    reading.views.Add(interval.views);
    reading.visitors.AddNobody();
    const absl::Status status =
        interval.visitors != nullptr ? reading.visitors.Add(*interval.visitors) : absl::OkStatus();
    if (!status.ok()) return Failure::OfSketch(status, series.name());
  }
  return std::nullopt;
}

// It copies what it needs, so that the rows can be worked through with no lock held.
void TakeRows(const HeldRows& held, const Coverage& coverage, Days days, Reading& reading) {
  for (const HeldRows::OfSpan& each : held.spans()) {
    reading.visitors.AddNobody();
    const bool has_views = each.table == nullptr || each.table->contents().has_views;
    reading.views.Add(has_views && held.has_each_view_once() ? std::optional(0) : std::nullopt);
    if (each.table != nullptr)
      reading.rows.push_back({each.table->contents(), !each.span.is_day(), each.counts_views,
                              reading.visitors.fine() != nullptr});
    if (each.state == RowState::kWhole) continue;
    coverage.days.ForEach(
        std::max(days.first, each.span.days().first).number(),
        std::min(days.last, each.span.days().last).number(),
        [&](RunMap::Run run) { reading.partial_days.Set(run.first, run.last, 1); });
  }
}

// Without count-views a series has no counters, but UV.VISIT's views are in its rows too.
void AddViews(const Series& series, const Ledger& ledger, const Coverage& coverage, Days days,
              const MayUse& may_read, Views& views) {
  const bool may_have_only_rows = !series.policy().count_views && series.details().may_exist() &&
                                  !coverage.keys.empty() && series.Keys(Measure::kViews).empty();
  if (!may_have_only_rows) return views.Add(series, ledger, coverage, days, may_read);
  HeldRows held;
  views.Add(held.Find(series, ledger, coverage, days) ? std::nullopt : held.TotalViews());
}

}  // namespace

void Reading::Add(const Reading& other) {
  visitors.Add(other.visitors);
  for (const RunMap::Run& run : other.days.runs()) days.SetBits(run.first, run.last, run.value);
  for (const RunMap::Run& run : other.partial_days.runs()) partial_days.Set(run.first, run.last, 1);
  is_in_doubt |= other.is_in_doubt;
  if (!other.views.is_empty()) views.Add(other.views.total());
  known_days = Widen(known_days, other.known_days);
  unknown_series.insert(unknown_series.end(), other.unknown_series.begin(),
                        other.unknown_series.end());
  std::ranges::sort(unknown_series);
}

std::vector<Days> Reading::ExpiredDays() const {
  std::vector<Days> expired;
  for (const RunMap::Run& run : days.runs()) {
    if ((run.value & kLacking) != 0) AppendDays(expired, run.first, run.last);
  }
  return expired;
}

std::vector<Days> Reading::PartialDays() const {
  std::vector<Days> partial;
  for (const RunMap::Run& run : partial_days.runs()) AppendDays(partial, run.first, run.last);
  return partial;
}

std::vector<Days> Reading::MissingDays(Days among) const {
  std::vector<Days> missing;
  for (int day = among.first.number(); day <= among.last.number();) {
    const RunMap::Run run = days.RunFrom(day);
    const int last = std::min(run.last, among.last.number());
    if (run.value == 0) AppendDays(missing, day, last);
    day = last + 1;
  }
  return missing;
}

std::optional<Failure> Reader::Read(const Query& query, const Period& period, Detail detail,
                                    Reading& reading) const {
  if (!period.intervals && query.wants_fine()) reading.visitors.WantFine();
  if (elsewhere_ == nullptr) return ReadOwn(query, period, detail, reading);

  FOOTFALL_CHECK(detail != Detail::kRows && !period.takes_open_roll_ups);
  const std::optional<std::vector<Share>> shares = elsewhere_->Read(query, period, detail);
  if (!shares) return std::nullopt;
  std::optional<Failure> failure = ReadOwn(query, period, detail, reading);
  for (const Share& share : *shares) {
    // One server would have stopped at the first by name.
    if (share.failure && (!failure || share.reading.failed_series < reading.failed_series)) {
      failure = share.failure;
      reading.failed_series = share.reading.failed_series;
    }
    if (!failure) reading.Add(share.reading);
  }
  return failure;
}

Share Reader::ReadShare(const Query& query, const Period& period, Detail detail,
                        bool wants_fine) const {
  Share share;
  if (!period.intervals && wants_fine) share.reading.visitors.WantFine();
  share.failure = ReadOwn(query, period, detail, share.reading);
  return share;
}

std::optional<Failure> Reader::ReadOwn(const Query& query, const Period& period, Detail detail,
                                       Reading& reading) const {
  for (const Query::Subject& subject : query.series) {
    if (elsewhere_ != nullptr && elsewhere_->Has(subject.name)) continue;
    const Series series(database_, subject.name, *subject.policy);
    std::optional<Failure> failure = Failure{Failure::Kind::kBusy};
    WithShard(series.shard(), [&] {
      failure = ReadSeries(series, query, period, detail, reading);
      if (locks_.held == 0) reading.visitors.Detach();
    });
    if (!failure) continue;
    reading.failed_series = subject.name;
    return failure;
  }
  if (detail != Detail::kRows) AddUpRows(query.filter, reading);
  return std::nullopt;
}

void Reader::AddUpRows(const rows::Filter& filter, Reading& reading) {
  if (reading.rows.empty()) return;
  const rows::Selection selection(std::exchange(reading.rows, {}), filter);
  hll::Ranks ranks{};
  reading.views.Add(static_cast<std::int64_t>(selection.AddUp(ranks)));
  reading.visitors.Add(ranks);
  reading.is_in_doubt = selection.is_in_doubt();
  if (!selection.is_fine()) reading.visitors.DropFine();
  if (fine::Set* fine = reading.visitors.fine()) fine->Add(selection.FineVisitors());
}

bool Reader::MayReadRollUps(const Query& query, const Period& period) const {
  if (elsewhere_ != nullptr && elsewhere_->MayReadRollUps(query, period).value_or(false))
    return true;
  return std::ranges::any_of(query.series, [&](const Query::Subject& subject) {
    if (elsewhere_ != nullptr && elsewhere_->Has(subject.name)) return false;
    const Series series(database_, subject.name, *subject.policy);
    bool reads_one = true;
    WithShard(series.shard(), [&] {
      const Coverage coverage(series.Keys(Measure::kVisitors), series.ReadLedger(), period,
                              query.today);
      reads_one =
          !coverage.keys.empty() && coverage.keys.runs().back().last >= Span::kFirstWeekNumber;
    });
    return reads_one;
  });
}

bool Reader::WithShard(int shard, absl::FunctionRef<void()> visit) const {
  const keyspace::ShardSet to_lock = keyspace::OnlyShard(shard) & ~locks_.held;
  FOOTFALL_CHECK(to_lock == 0 || locks_.held == 0);
  const keyspace::ShardLock lock(database_.keyspace(), to_lock, std::cref(locks_.give_up));
  if (!lock.gave_up()) visit();
  return !lock.gave_up();
}

void Reader::BuildDirectory(int shard) const {
  if (locks_.held == 0)
    database_.keyspace().BuildDirectories(keyspace::OnlyShard(shard), database_.index(),
                                          locks_.give_up);
}

template <typename FindTable, typename Visitor>
bool Reader::Walk(int shard, FindTable find_table, Visitor visit) const {
  for (keyspace::Table::Position at = 0; at < keyspace::Table::kEnd;) {
    const bool has_lock = WithShard(shard, [&] {
      keyspace::Partition& partition = database_.partition(shard);
      const auto* table = find_table(partition);
      if (table == nullptr) at = keyspace::Table::kEnd;
      for (std::size_t seen = 0; seen < kItemsPerLock && at < keyspace::Table::kEnd;) {
        at = table->VisitBucket(at, [&](const auto& item) {
          ++seen;
          if (!partition.IsForeign(item.name())) visit(item);
        });
      }
    });
    if (!has_lock) return false;
  }
  return true;
}

bool Reader::ForEachPrefix(int shard,
                           absl::FunctionRef<void(const keyspace::Prefix&)> visit) const {
  BuildDirectory(shard);
  return Walk(
      shard, [](keyspace::Partition& partition) { return &partition.directory().table(); }, visit);
}

bool Reader::ForEachReservedKey(int shard,
                                absl::FunctionRef<void(const keyspace::Entry&)> visit) const {
  const auto reserved = [](keyspace::Partition& partition) {
    return partition.has_reserved() ? &partition.reserved().table() : nullptr;
  };
  return Walk(shard, reserved, visit);
}

std::optional<Failure> Reader::ReadSeries(const Series& series, const Query& query,
                                          const Period& period, Detail detail,
                                          Reading& reading) const {
  const Day today = query.today;
  const RunMap& all_keys = series.Keys(Measure::kVisitors);
  const Ledger ledger = series.ReadLedger();
  if (detail == Detail::kReport) {
    if (all_keys.empty() && !ledger.LastDay()) reading.unknown_series.push_back(series.name());
    reading.known_days = Widen(reading.known_days, KnownDays(all_keys, ledger, today));
  }
  if (period.intervals) {
    // They are as secret as their days.
    for (Day day = period.days.first; may_read_ && day <= period.days.last; ++day) {
      std::string key = series.KeyName(Measure::kVisitors, {Unit::kDay, day});
      if (!may_read_(key)) return Failure{Failure::Kind::kForbidden, std::move(key)};
    }
    return ReadIntervals(series, *period.intervals, reading);
  }

  Coverage coverage(all_keys, ledger, period, today);
  for (const auto& [roll_up, days] :
       FindCutRollUps(all_keys, ledger, period.days, coverage.enclosed, today)) {
    if (coverage.days.Covers(days.first.number(), days.last.number()) ||
        !HoldsMoreThanItsDays(series, roll_up))
      continue;
    coverage.days.Update(days.first.number(), days.last.number(),
                         [](RunMap::Value state) { return state != 0 ? state : kLacking; });
  }
  for (const Unit unit : {Unit::kWeek, Unit::kMonth}) {
    const Span last{unit, period.days.last};
    if (period.takes_open_roll_ups && all_keys.At(last.number()) != 0 &&
        !coverage.enclosed.Contains(last))
      reading.unread_since = std::min(reading.unread_since.value_or(last.day), last.days().first);
  }
  if (auto failure = FindForbidden(series, coverage.keys)) return failure;
  for (const RunMap::Run& run : coverage.days.runs())
    reading.days.SetBits(run.first, run.last, run.value);

  if (detail == Detail::kRows || !query.filter.empty()) {
    HeldRows held;
    if (auto failure = held.Find(series, ledger, coverage, period.days)) return failure;
    TakeRows(held, coverage, period.days, reading);
    return std::nullopt;
  }
  if (detail != Detail::kCount)
    AddViews(series, ledger, coverage, period.days, may_read_, reading.views);
  return ReadVisitors(series, coverage.keys, today, detail, reading.visitors);
}

std::optional<Failure> Reader::ReadVisitors(const Series& series, const RunMap& keys, Day today,
                                            Detail detail, Visitors& visitors) const {
  RunMap closed = keys;
  closed.Set(today.number(), calendar::kLastDay.number(), 0);
  if (detail == Detail::kStep || visitors.fine() != nullptr ||
      CountSpans(closed) < kKeysWorthCaching)
    return ReadKeys(series, keys, /*for_cache=*/false, visitors);

  std::uint32_t& version = series.FindPrefix(Measure::kVisitors)->cache_version;
  if (auto failure = ReadThroughCache(UnionCache::Kind::kPeriod, series, version, closed, visitors))
    return failure;
  const RunMap open = keys.Within(today.number(), calendar::kLastDay.number());
  return ReadKeys(series, open, /*for_cache=*/false, visitors);
}

bool Reader::HoldsMoreThanItsDays(const Series& series, Span roll_up) const {
  const auto [answer, is_new] =
      holds_more_.try_emplace({std::string(series.name()), roll_up.number()});
  if (is_new) answer->second = series.HoldsMoreThanItsDays(roll_up);
  return answer->second;
}

std::optional<Failure> Reader::FindForbidden(const Series& series, const RunMap& keys) const {
  std::optional<Failure> failure;
  if (!may_read_) return failure;
  series.ForEachKey(Measure::kVisitors, keys, [&](KeyHandle& key, Span) {
    if (!failure && !may_read_(key.name()))
      failure = Failure{Failure::Kind::kForbidden, std::string{key.name()}};
  });
  return failure;
}

std::optional<Failure> Reader::ReadThroughCache(UnionCache::Kind kind, const Series& series,
                                                std::uint32_t& version, const RunMap& keys,
                                                Visitors& visitors) const {
  const std::int64_t now_ms = database_.context().now_ms;
  if (version == 0) version = cache_.NewVersion();
  std::shared_ptr<const hll::Sketch> sketch = cache_.Find(kind, version, keys, now_ms);
  if (sketch == nullptr) {
    Visitors own;
    if (auto failure = ReadInBlocks(series, version, keys, own)) return failure;
    sketch = std::make_shared<const hll::Sketch>(own.Union());
    cache_.Add(kind, version, keys, now_ms, sketch);
  }
  visitors.Add(std::move(sketch));
  return std::nullopt;
}

std::optional<Failure> Reader::ReadInBlocks(const Series& series, std::uint32_t& version,
                                            const RunMap& keys, Visitors& visitors) const {
  RunMap rest = keys;
  int first = INT_MAX;
  int last = 0;
  keys.ForEach(0, calendar::kLastDay.number(), [&](RunMap::Run run) {
    first = std::min(first, run.first);
    last = run.last;
  });
  for (int day = first; last - first >= kDaysInBlock && day <= last;) {
    const int start = day - day % kDaysInBlock;
    const int end = start + kDaysInBlock - 1;
    const RunMap block = keys.Within(start, end);
    if (start >= first && end <= last && CountSpans(block) >= kKeysWorthCaching) {
      if (auto failure =
              ReadThroughCache(UnionCache::Kind::kBlock, series, version, block, visitors))
        return failure;
      rest.Set(start, end, 0);
    }
    const RunMap::Run next = keys.RunFrom(end + 1);
    day = next.value != 0 ? end + 1 : std::min(next.last, last) + 1;
  }
  return ReadKeys(series, rest, /*for_cache=*/true, visitors);
}

}  // namespace footfall::series
