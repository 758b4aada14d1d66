#include "data/series/series.h"

#include <utility>
#include <vector>

#include "data/keyspace/sketch_list.h"
#include "data/series/stored_fine.h"
#include "data/series/stored_rows.h"

namespace footfall::series {

std::int64_t DeadlineOf(const Policy& policy, Span span) {
  const auto expiry = span.unit ? policy.DayOfExpiry(span.day, *span.unit) : std::nullopt;
  return expiry ? policy.zone.StartOf(*expiry) : keyspace::kNoDeadline;
}

Spans KeptRollUps(const Policy& policy, Day day, Day today) {
  Spans spans;
  if (policy.all_time) spans.push_back(calendar::kAllTime);
  for (const Unit unit : {Unit::kMonth, Unit::kWeek}) {
    if (policy.Keeps(day, unit, today)) spans.push_back({unit, day});
  }
  return spans;
}

Spans TargetsOf(const Policy& policy, Day day, Day today) {
  if (policy.Keeps(day, Unit::kDay, today)) return {{Unit::kDay, day}};
  return KeptRollUps(policy, day, today);
}

std::int64_t DeadlineOfNewKey(std::string_view name, const PolicyList& policies,
                              std::int64_t now_ms) {
  const auto split = policies.all().empty() ? std::nullopt : calendar::SplitKeyName(name);
  if (!split || !split->span.is_day()) return keyspace::kNoDeadline;
  const std::int64_t deadline_ms = DeadlineOf(policies.For(split->prefix), split->span);
  return deadline_ms > now_ms ? deadline_ms : keyspace::kNoDeadline;
}

Series::Series(const keyspace::Database& database, std::string_view name, const Policy& policy)
    : database_(database.AsStored()),
      name_(name),
      policy_(policy),
      place_(keyspace::PlaceOfSeries(name)) {}

keyspace::Prefix* Series::FindPrefix(Measure measure) const {
  const keyspace::Directory& directory = database_.partition(shard()).directory();
  return measure == Measure::kVisitors ? directory.Find(name_)
                                       : directory.Find(PrefixOf(name_, measure));
}

const RunMap& Series::KeysOf(const keyspace::Prefix* prefix) {
  static const RunMap none;
  return prefix != nullptr ? prefix->keys() : none;
}

bool Series::HasSketch() const {
  const keyspace::Prefix* prefix = FindPrefix(Measure::kVisitors);
  return prefix != nullptr && prefix->has_sketch();
}

std::optional<std::string> Series::FindSharerOfViews() const {
  for (std::string& other : SeriesWithViewsAt(PrefixOf(name_, Measure::kViews))) {
    const keyspace::Prefix* prefix = database_.partition(shard()).directory().Find(other);
    if (other != name_ && prefix != nullptr && prefix->has_sketch()) return std::move(other);
  }
  return std::nullopt;
}

void Series::ForEachKey(Measure measure, const RunMap& keys, KeyVisitor visit) const {
  if (keys.empty()) return;
  std::string key_name = PrefixOf(name_, measure);
  const std::size_t prefix_bytes = key_name.size();
  for (const RunMap::Run& run : keys.runs()) {
    for (int number = run.first; number <= run.last; ++number) {
      const Span span = Span::FromNumber(number);
      for (const Spelling spelling : kSpellings) {
        if ((run.value & keyspace::KeyBit(spelling)) == 0) continue;
        key_name.resize(prefix_bytes);
        AppendSuffix(key_name, span, spelling);
        if (keyspace::KeyHandle key = Open(key_name); key.exists()) visit(key, span);
      }
    }
  }
}

bool Series::HoldsMoreThanItsDays(Span roll_up) const {
  keyspace::SketchList days;
  ForEachKey(Measure::kVisitors, KeysIn(Measure::kVisitors, roll_up.days()),
             [&](keyspace::KeyHandle& key, Span) { days.AddGenuine(key.value()).IgnoreError(); });
  const std::string key_name = KeyName(Measure::kVisitors, roll_up);
  const keyspace::KeyHandle key = Open(key_name);
  if (!key.exists() || !Holds(key.value(), Measure::kVisitors)) return false;
  keyspace::SketchList own;
  return !own.AddGenuine(key.value()).ok() ||
         !hll::Covers(days.sketches(), *own.sketches().front());
}

Ledger Series::ReadLedger() const {
  if (!database_.partition(shard()).has_reserved()) return {};
  if (std::optional<Ledger> own = FindLedger(database_, name_, shard())) return *std::move(own);
  const std::optional<Day> lost =
      HasSketch() ? std::nullopt : FindFoldedLoss(database_, name_, shard());
  return lost ? Ledger::LostUpTo(*lost) : Ledger();
}

std::size_t Series::AllocatedBytes() const {
  std::size_t bytes = LedgerBytes(database_, name_, shard());
  for (const Measure measure : kMeasures) {
    ForEachKey(measure, Keys(measure),
               [&](keyspace::KeyHandle& key, Span) { bytes += key.allocated_bytes(); });
  }
  ForEachStoredRows(details(), Keys(Measure::kVisitors),
                    [&](StoredRows& rows, Span) { bytes += rows.allocated_bytes(); });
  ForEachFine(details(), Keys(Measure::kVisitors),
              [&](ReservedKey& fine, Span, Spelling) { bytes += fine.key.allocated_bytes(); });
  return bytes;
}

// Those of foreign slots are left as they are, unless they still have to be converted from release
// 0.1.
void ForEachSeries(keyspace::Keyspace& keyspace, const keyspace::Context& context,
                   const PolicyList& policies,
                   absl::FunctionRef<bool(std::string_view name)> wanted,
                   absl::FunctionRef<void(const Series&)> visit) {
  keyspace.ForEachPartition([&](keyspace::Partition& partition) {
    std::vector<std::string> names;  // Gathered first, since a change may rearrange the directory.
    for (keyspace::Table::Position at = 0; at < keyspace::Table::kEnd;) {
      at = partition.directory().table().VisitBucket(at, [&](const keyspace::Prefix& prefix) {
        if (prefix.has_sketch() &&
            (keyspace.lacks_ledgers() || !partition.IsForeign(prefix.name())) &&
            wanted(prefix.name()))
          names.emplace_back(prefix.name());
      });
    }
    const keyspace::Database database(keyspace, partition.database(), context);
    for (const std::string& name : names) visit(Series(database, name, policies.For(name)));
  });
}

}  // namespace footfall::series
