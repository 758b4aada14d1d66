#include "data/reports/top.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/glob.h"
#include "data/calendar/period.h"
#include "sketch/hll/estimator.h"

namespace footfall::series {
namespace {

std::uint64_t CountSketches(const RunMap& keys, int first, int last) {
  std::uint64_t count = 0;
  keys.ForEach(first, last, [&](RunMap::Run run) {
    count += std::int64_t{run.last - run.first + 1} *
             std::popcount<unsigned>(run.value & keyspace::kSketchBits);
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

std::vector<rows::Line> JoinTops(std::vector<TopLines> tops, rows::Ranking ranking) {
  bool is_in_doubt = false;
  std::ptrdiff_t partial_count = 0;
  for (TopLines& top : tops) {
    is_in_doubt |= top.is_in_doubt;
    partial_count += std::ranges::count(top.lines, true, &rows::Line::is_partial);
    for (rows::Line& line : top.lines) ranking.Add(std::move(line));
  }
  std::vector<rows::Line> lines = ranking.TakeLines();
  is_in_doubt |= partial_count > std::ranges::count(lines, true, &rows::Line::is_partial);
  for (rows::Line& line : lines) line.is_partial |= is_in_doubt;
  return lines;
}

absl::Status TopSeries::FindCandidates(const Scope& scope) {
  if (!calendar::ParseRecent(period_))
    FOOTFALL_RETURN_IF_ERROR(Period::Parse(period_, calendar::Zone().DayAt(now_ms_)).status());
  slots_ = scope.slots;
  absl::Status status;
  const auto consider = [&](const keyspace::Prefix& prefix) { status.Update(Consider(prefix)); };
  const auto consider_ledger = [&](const keyspace::Entry& entry) {
    status.Update(ConsiderLedger(entry));
  };
  for (keyspace::ShardSet shards = scope.shards; shards != 0; shards &= shards - 1) {
    const int shard = std::countr_zero(shards);
    if (!reader_.ForEachPrefix(shard, consider) ||
        !reader_.ForEachReservedKey(shard, consider_ledger))
      return absl::UnavailableError("a script is busy");
    FOOTFALL_RETURN_IF_ERROR(status);
  }
  // One that has no key in the period is still listed if its days have expired.
  std::map<std::string, const Query*> without_keys = with_departures_;
  for (const Candidate& candidate : candidates_) without_keys.erase(candidate.name);
  for (const auto& [name, query] : without_keys) candidates_.push_back({0, name, query});
  return absl::OkStatus();
}

absl::StatusOr<const Query*> TopSeries::QueryFor(std::string_view name) {
  if (name.size() > keyspace::kMaxSeriesNameBytes || !GlobMatches(glob_, name)) return nullptr;
  if (slots_ != nullptr && !(*slots_)[keyspace::SlotOf(name)]) return nullptr;
  const std::size_t index = policies_.Current().IndexFor(name);
  const Policy& policy = policies_.Current().At(index);
  const Day today = policies_.TodayUnder(index, now_ms_).day;
  auto query = queries_.find(index);
  if (query == queries_.end()) {
    absl::StatusOr<Query> parsed = Query::Parse({&name, 1}, period_, policies_, now_ms_);
    if (!parsed.ok() && !reader_.MayRead(name, policy, today))
      return nullptr;  // The error names it.
    if (!parsed.ok()) return parsed.status();
    query = queries_.emplace(index, *std::move(parsed)).first;
  }
  return reader_.MayRead(name, policy, std::min(query->second.period.days.last, today))
             ? &query->second
             : nullptr;
}

absl::Status TopSeries::Consider(const keyspace::Prefix& prefix) {
  const absl::StatusOr<const Query*> query =
      prefix.has_sketch() ? QueryFor(prefix.name()) : nullptr;
  if (!query.ok() || *query == nullptr) return query.status();
  const std::uint64_t most_registers = MostRegistersIn(prefix, (*query)->period);
  // An exact count includes the visitors who share a register, and those are never half of them.
  const std::uint64_t margin = (*query)->wants_fine() ? most_registers + 16 : 0;
  if (most_registers > 0)
    candidates_.push_back({most_registers + margin, std::string(prefix.name()), *query});
  return absl::OkStatus();
}

absl::Status TopSeries::ConsiderLedger(const keyspace::Entry& entry) {
  const std::string_view key = entry.name();
  if (!key.starts_with(keyspace::kLedgerKeyPrefix)) return absl::OkStatus();
  const std::string_view name = key.substr(keyspace::kLedgerKeyPrefix.size());
  const absl::StatusOr<const Query*> query = QueryFor(name);
  if (!query.ok() || *query == nullptr) return query.status();
  std::string scratch;
  const std::optional<Ledger> ledger = Ledger::Decode(entry.value().View(scratch));
  if (!ledger || ledger->LastDay((*query)->period.days)) with_departures_.emplace(name, *query);
  return absl::OkStatus();
}

std::optional<Failure> TopSeries::Read(const Candidate& candidate,
                                       std::optional<rows::Line>& line) const {
  Query query = *candidate.query;
  query.series.front().name = candidate.name;
  Reading reading;
  std::optional<Failure> failure =
      reader_.Read(query, query.period, Reader::Detail::kStep, reading);
  if (failure) return failure->kind == Failure::Kind::kForbidden ? std::nullopt : failure;
  const std::uint64_t visitors = reading.visitors.Count().value_or(0);
  const bool is_partial = !reading.is_whole();
  if (visitors > 0 || is_partial)
    line = {candidate.name, visitors, reading.views.total(), is_partial};
  return std::nullopt;
}

std::optional<Failure> TopSeries::Rank(rows::Ranking ranking, TopLines& top) {
  std::ptrdiff_t partial_count = 0;
  std::uint64_t threshold = 0;
  std::uint64_t fewest_registers = 0;
  std::ranges::make_heap(candidates_, {}, &Candidate::most_registers);
  for (; !candidates_.empty(); candidates_.pop_back()) {
    std::ranges::pop_heap(candidates_, {}, &Candidate::most_registers);
    const Candidate& next = candidates_.back();
    if (ranking.order() == rows::Order::kVisitors && ranking.Threshold() != threshold) {
      threshold = ranking.Threshold();
      fewest_registers = hll::FewestRegistersFor(threshold);
    }
    if (next.most_registers < fewest_registers) break;
    std::optional<rows::Line> line;
    if (auto failure = Read(next, line)) return failure;
    with_departures_.erase(next.name);
    if (!line) continue;
    partial_count += line->is_partial ? 1 : 0;
    ranking.Add(*std::move(line));
  }
  top.lines = ranking.TakeLines();

  top.is_in_doubt = partial_count > std::ranges::count(top.lines, true, &rows::Line::is_partial);
  for (auto at = with_departures_.begin(); at != with_departures_.end() && !top.is_in_doubt; ++at) {
    std::optional<rows::Line> line;
    if (auto failure = Read({0, at->first, at->second}, line)) return failure;
    top.is_in_doubt = line && line->is_partial;
  }
  return std::nullopt;
}

}  // namespace footfall::series
