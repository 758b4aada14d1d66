#include "data/reports/top.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/glob.h"
#include "data/calendar/period.h"
#include "sketch/hll/estimator.h"

namespace footfall::series {
namespace {

constexpr std::size_t kPrefixesPerLock = 2048;

std::uint64_t CountSketches(const RunMap& keys, int first, int last) {
  std::uint64_t count = 0;
  keys.ForEach(first, last, [&](RunMap::Run run) {
    count +=
        (run.last - run.first + 1) * std::popcount<unsigned>(run.value & keyspace::kSketchBits);
  });
  return count;
}

std::uint64_t MostRegistersIn(const keyspace::Prefix& prefix, const Period& period) {
  const RunMap& keys = prefix.keys();
  const Days days = period.days;
  if (period.intervals) return hll::kRegisterCount;
  std::uint64_t roll_ups = 0;
  if (keys.runs().back().last >= Span::kFirstWeekNumber) {
    for (const Unit unit : {Unit::kWeek, Unit::kMonth}) {
      roll_ups +=
          CountSketches(keys, Span{unit, days.first}.number(), Span{unit, days.last}.number());
    }
    if (period.is_from_start) ++roll_ups;
  }
  return CountSketches(keys, days.first.number(), days.last.number()) *
             prefix.MostRegistersInDay() +
         roll_ups * prefix.MostRegistersInRollUp();
}

}  // namespace

absl::Status TopSeries::FindCandidates(keyspace::ShardSet shards) {
  if (!calendar::ParseRecent(period_))
    FOOTFALL_RETURN_IF_ERROR(
        Period::Parse(period_, calendar::Zone().DayAt(reader_.database().context().now_ms))
            .status());
  absl::Status status;
  for (; shards != 0; shards &= shards - 1) {
    const int shard = std::countr_zero(shards);
    reader_.BuildDirectory(shard);
    for (keyspace::Table::Position at = 0; at < keyspace::Table::kEnd && status.ok();) {
      const bool has_lock = reader_.WithShard(shard, [&] {
        keyspace::Partition& partition = reader_.database().partition(shard);
        for (std::size_t seen = 0; seen < kPrefixesPerLock && at < keyspace::Table::kEnd;) {
          at = partition.directory().table().VisitBucket(at, [&](const keyspace::Prefix& prefix) {
            ++seen;
            status.Update(Consider(prefix, partition.has_reserved()));
          });
        }
      });
      if (!has_lock) return absl::UnavailableError("a script is busy");
    }
  }
  return status;
}

absl::Status TopSeries::Consider(const keyspace::Prefix& prefix, bool may_have_ledger) {
  const std::string_view name = prefix.name();
  if (name.size() > keyspace::kMaxSeriesNameBytes || !GlobMatches(glob_, name) ||
      !prefix.has_sketch())
    return absl::OkStatus();
  const std::size_t index = policies_.Current().IndexFor(name);
  auto query = queries_.find(index);
  if (query == queries_.end()) {
    absl::StatusOr<Query> parsed =
        Query::Parse({&name, 1}, period_, policies_, reader_.database().context().now_ms);
    if (!parsed.ok()) return parsed.status();
    query = queries_.emplace(index, *std::move(parsed)).first;
  }
  // One that has no key in the period is still listed if its days have expired.
  const std::uint64_t most_registers = MostRegistersIn(prefix, query->second.period);
  if (most_registers > 0 || may_have_ledger)
    candidates_.push_back({most_registers, std::string(name), &query->second});
  return absl::OkStatus();
}

std::optional<Failure> TopSeries::RankInto(rows::Ranking& ranking) {
  std::ranges::make_heap(candidates_, {}, &Candidate::most_registers);
  for (; !candidates_.empty(); candidates_.pop_back()) {
    std::ranges::pop_heap(candidates_, {}, &Candidate::most_registers);
    Candidate& next = candidates_.back();
    if (ranking.order() == rows::Order::kVisitors &&
        next.most_registers < hll::FewestRegistersFor(ranking.Threshold()))
      break;

    Query query = *next.query;
    query.series.front().name = next.name;
    Reading reading;
    std::optional<Failure> failure =
        reader_.Read(query, query.period, Reader::Detail::kStep, reading);
    if (failure && failure->kind == Failure::Kind::kForbidden) continue;
    if (failure) return failure;
    const std::uint64_t visitors = reading.visitors.Count().value_or(0);
    const bool is_partial = reading.is_partial() || !reading.ExpiredDays().empty();
    if (visitors > 0 || is_partial)
      ranking.Add({std::move(next.name), visitors, reading.views.total(), is_partial});
  }
  return std::nullopt;
}

}  // namespace footfall::series
