#include "data/series/reader.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>

#include "base/check.h"
#include "data/keyspace/shard_lock.h"

namespace footfall::series {
namespace {

using keyspace::KeyHandle;

// Fewer are as quick to merge again.
constexpr int kKeysWorthCaching = 4;

int CountSpans(const RunMap& keys) {
  int count = 0;
  for (const RunMap::Run& run : keys.runs()) count += run.last - run.first + 1;
  return count;
}

std::optional<Failure> ReadKeys(const Series& series, const RunMap& keys, bool for_cache,
                                Visitors& visitors) {
  std::optional<Failure> failure;
  series.ForEachKey(Measure::kVisitors, keys, [&](KeyHandle& key, Span) {
    key.RecordAccess();
    if (for_cache) key.NoteCached();
    const absl::Status status = visitors.Add(key.value());
    if (!status.ok() && !failure) failure = Failure::OfSketch(status, key.name());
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

}  // namespace

std::vector<Days> Reading::ExpiredDays() const {
  std::vector<Days> expired;
  for (const RunMap::Run& run : days.runs()) {
    if ((run.value & kLacking) != 0) AppendDays(expired, run.first, run.last);
  }
  return expired;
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
  for (const Query::Subject& subject : query.series) {
    const Series series(database_, subject.name, *subject.policy);
    const keyspace::ShardSet to_lock = keyspace::OnlyShard(series.shard()) & ~locks_.held;
    FOOTFALL_CHECK(to_lock == 0 || locks_.held == 0);
    const keyspace::ShardLock lock(database_.keyspace(), to_lock, std::cref(locks_.give_up));
    if (lock.gave_up()) return Failure{Failure::Kind::kBusy, std::string{subject.name}};
    if (auto failure = ReadSeries(series, period, query.today, detail, reading)) return failure;
    if (to_lock != 0) reading.visitors.Detach();
  }
  return std::nullopt;
}

std::optional<Failure> Reader::ReadSeries(const Series& series, const Period& period, Day today,
                                          Detail detail, Reading& reading) const {
  keyspace::Prefix* const prefix = series.FindPrefix(Measure::kVisitors);
  const RunMap& all_keys = Series::KeysOf(prefix);
  const Ledger ledger = series.ReadLedger();
  Coverage coverage(all_keys, ledger, period, today);
  for (const auto& [roll_up, days] :
       FindCutRollUps(all_keys, ledger, period.days, coverage.enclosed, today)) {
    if (coverage.days.Covers(days.first.number(), days.last.number()) ||
        !HoldsMoreThanItsDays(series, roll_up))
      continue;
    coverage.days.Update(days.first.number(), days.last.number(),
                         [](RunMap::Value state) { return state != 0 ? state : kLacking; });
  }
  if (auto failure = FindForbidden(series, coverage.keys)) return failure;
  for (const RunMap::Run& run : coverage.days.runs())
    reading.days.SetBits(run.first, run.last, run.value);

  if (detail != Detail::kCount) reading.views.Add(series, ledger, coverage, period.days, may_read_);
  if (detail == Detail::kReport) {
    if (all_keys.empty() && !ledger.LastDay()) reading.unknown_series.push_back(series.name());
    reading.known_days = Widen(reading.known_days, KnownDays(all_keys, ledger, today));
  }

  RunMap closed = coverage.keys;
  closed.Set(today.number(), calendar::kLastDay.number(), 0);
  if (detail == Detail::kStep || CountSpans(closed) < kKeysWorthCaching)
    return ReadKeys(series, coverage.keys, /*for_cache=*/false, reading.visitors);
  if (auto failure = ReadThroughCache(series, prefix->cache_version, closed, reading.visitors))
    return failure;
  RunMap open;
  coverage.keys.ForEach(today.number(), calendar::kLastDay.number(),
                        [&](RunMap::Run run) { open.Set(run.first, run.last, run.value); });
  return ReadKeys(series, open, /*for_cache=*/false, reading.visitors);
}

bool Reader::HoldsMoreThanItsDays(const Series& series, Span roll_up) const {
  const auto [answer, is_new] = holds_more_.try_emplace({series.name(), roll_up.number()});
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

std::optional<Failure> Reader::ReadThroughCache(const Series& series, std::uint32_t& version,
                                                const RunMap& keys, Visitors& visitors) const {
  const std::int64_t now_ms = database_.context().now_ms;
  if (version == 0) version = cache_.NewVersion();
  std::shared_ptr<const hll::Sketch> sketch = cache_.Find(version, keys, now_ms);
  if (sketch == nullptr) {
    Visitors own;
    if (auto failure = ReadKeys(series, keys, /*for_cache=*/true, own)) return failure;
    sketch = std::make_shared<const hll::Sketch>(own.Union());
    cache_.Add(version, keys, now_ms, sketch);
  }
  visitors.Add(std::move(sketch));
  return std::nullopt;
}

}  // namespace footfall::series
