#include "data/series/row_tidier.h"

#include <algorithm>

#include "base/numbers.h"
#include "data/keyspace/database.h"
#include "data/keyspace/shard_lock.h"
#include "data/series/names.h"
#include "data/series/reserved_key.h"
#include "sketch/rows/builder.h"
#include "sketch/rows/table.h"

namespace footfall::series {
namespace {

// What is done under one lock, in which packing that many bytes of visits counts as a key.
constexpr std::size_t kKeysPerLook = 128;
constexpr std::size_t kVisitBytesPerKey = 1024;

std::optional<Span> SpanOf(std::string_view detail_key) {
  const std::optional<keyspace::DetailName> name = keyspace::SplitDetailName(detail_key);
  const std::int64_t number = name ? ParseInteger(name->number).value_or(-1) : -1;
  if (number < 0 || number > Span::kAllTimeNumber) return std::nullopt;
  return Span::FromNumber(static_cast<int>(number));
}

bool HasItsSketch(const keyspace::Database& stored, std::string_view detail_key) {
  const std::optional<keyspace::DetailName> name = keyspace::SplitDetailName(detail_key);
  const std::optional<Span> span = SpanOf(detail_key);
  if (!name || !span) return false;
  return std::ranges::any_of(kSpellings, [&](Spelling spelling) {
    const std::string key = KeyName(name->series, Measure::kVisitors, *span, spelling);
    return stored.Open(key, keyspace::PlaceOfSeries(name->series)).exists();
  });
}

}  // namespace

std::size_t RowTidier::Step(std::int64_t steady_ms, changes::Journal& journal) {
  std::size_t replaced_bytes = 0;
  for (int shard = 0; shard < keyspace::kShardCount; ++shard) {
    std::vector<Merge> merges;
    {
      const keyspace::ShardLock lock(keyspace_, keyspace::OnlyShard(shard));
      for (int database = 0; database < keyspace_.database_count(); ++database) {
        keyspace::Partition* partition = keyspace_.FindPartition(shard, database);
        if (partition != nullptr && partition->detail_count() + partition->fine_count() > 0)
          LookAtSome(*partition, shard, steady_ms, journal, merges);
      }
      journal.Commit();
    }
    for (Merge& merge : merges) {
      for (const rows::SegmentBytes& bytes : merge.segments) replaced_bytes += bytes->size();
      Finish(std::exchange(merge, {}), shard, journal);
    }
  }
  return replaced_bytes;
}

void RowTidier::LookAtSome(keyspace::Partition& partition, int shard, std::int64_t steady_ms,
                           changes::Journal& journal, std::vector<Merge>& merges) {
  const keyspace::Database stored =
      keyspace::Database(keyspace_, partition.database(), {.journal = &journal}).AsStored();
  keyspace::Partition& reserved = partition.reserved();
  keyspace::Table::Position& at = positions_[{shard, partition.database()}];
  std::vector<std::string> orphans;
  std::size_t work = 0;
  const auto look_at = [&](keyspace::Entry& entry) {
    ++work;
    if (entry.value().rows() == nullptr && entry.value().fine() == nullptr) return;
    if (reserved.IsForeign(entry.name())) return;  // Its sketch may be still to come.
    if (!keyspace_.is_read_only() && !HasItsSketch(stored, entry.name())) {
      orphans.emplace_back(entry.name());
      return;
    }
    if (entry.value().rows() == nullptr) return;
    reserved.RepackRows(entry, [&](rows::Table& table) {
      const std::size_t visit_bytes = table.contents().visits.size();
      std::vector<rows::SegmentBytes> segments = table.Tidy(steady_ms);
      work += (visit_bytes - table.contents().visits.size()) / kVisitBytesPerKey;
      const auto limits = keyspace_.is_read_only() ? std::nullopt : table.TakeLimitsToCheck();
      if (limits) segments = table.contents().segments;
      if (!segments.empty())
        merges.push_back(
            {partition.database(), std::string(entry.name()), std::move(segments), limits});
    });
  };
  while (work < kKeysPerLook && at < keyspace::Table::kEnd)
    at = reserved.table().VisitBucket(at, look_at);
  at %= keyspace::Table::kEnd;
  for (const std::string& name : orphans) ReservedKey(stored, {name}, shard).Remove(stored);
}

void RowTidier::Finish(const Merge& merge, int shard, changes::Journal& journal) {
  rows::Builder builder(merge.limits.value_or(rows::kNoLimits));
  builder.AddSegments(merge.segments);
  const rows::SegmentBytes merged = builder.Build();

  const keyspace::ShardLock lock(keyspace_, keyspace::OnlyShard(shard));
  const keyspace::Database database =
      keyspace::Database(keyspace_, merge.database, {.journal = &journal}).AsStored();
  ReservedKey stored(database, {merge.key}, shard);
  if (!stored.key.exists() || stored.key.value().rows() == nullptr) return;
  if (!merge.limits || !builder.has_cut()) {
    return stored.key.RepackRows(
        [&](rows::Table& table) { table.Replace(merge.segments, merged); });
  }
  // The rows now mean something else, so this is a write.
  if (keyspace_.is_read_only() || database.partition(shard).IsForeign(merge.key))
    return stored.key.RepackRows(
        [&](rows::Table& table) { table.CheckLimitsLater(*merge.limits); });
  stored.key.Modify([&](keyspace::Value& value) {
    rows::Table& table = *value.rows();
    if (!table.Replace(merge.segments, merged)) return;
    table.ForgetWhatItHas();
    // A day that has a value must have all its visits, which one that came meanwhile may not.
    const bool has_grown = table.contents().segments.size() > 1 || !table.contents().visits.empty();
    if (!builder.is_whole() ||
        (has_grown && SpanOf(merge.key).value_or(calendar::kAllTime).is_day()))
      table.NoteVisitorsInNoRow();
  });
  if (database.logs()) database.Log({"SET", stored.name, stored.bytes()});
  journal.Commit();
}

}  // namespace footfall::series
