#include "data/persistence/comparison.h"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <utility>

#include "base/numbers.h"
#include "base/text.h"
#include "data/calendar/span.h"
#include "data/keyspace/database.h"
#include "data/keyspace/shard_lock.h"
#include "sketch/hll/registers.h"

namespace footfall::persistence {
namespace {

// Before version 7, Redis read the clock again to log a relative deadline.
constexpr std::int64_t kDeadlineToleranceMs = 100;

// A replay need not repeat a sketch's encoding or cached count, so only its registers are compared.
std::optional<hll::Ranks> RanksIn(const keyspace::Value& value) {
  if (value.sketch() != nullptr) return hll::Union(value.sketch()->registers()).ranks();
  const absl::StatusOr<hll::Sketch> sketch = value.DecodeSketch();
  if (!sketch.ok()) return std::nullopt;
  return hll::Union(sketch->registers()).ranks();
}

std::uint64_t VisitorsIn(const keyspace::Value& value) {
  if (value.sketch() != nullptr) return value.sketch()->registers().Estimate();
  const absl::StatusOr<hll::Sketch> sketch = value.DecodeSketch();
  return sketch.ok() ? sketch->registers().Estimate() : 0;
}

std::size_t HashOfContent(const keyspace::Value& value) {
  const std::hash<std::string_view> hash;
  if (const std::optional<hll::Ranks> ranks = RanksIn(value)) {
    return hash({reinterpret_cast<const char*>(ranks->data()), ranks->size()});
  }
  std::string scratch;
  return hash(value.View(scratch));
}

bool ValueCovers(const keyspace::Value& value, const keyspace::Value& other) {
  if (const auto number = value.ToInteger(), least = other.ToInteger(); number && least) {
    return *number >= *least;
  }
  if (const auto ranks = RanksIn(value), least = RanksIn(other); ranks && least) {
    return std::ranges::equal(*ranks, *least, std::greater_equal());
  }
  return HashOfContent(value) == HashOfContent(other);
}

bool ChangesUnnamedKeys(std::string_view command) {
  return EqualsIgnoringCase(command, "flushall") || EqualsIgnoringCase(command, "flushdb") ||
         EqualsIgnoringCase(command, "swapdb");
}

}  // namespace

std::optional<std::int64_t> WhenTaken(io::FileSystem& files, const std::filesystem::path& path) {
  const auto file = files.OpenForReading(path);
  if (!file.ok()) return std::nullopt;
  std::optional<std::int64_t> seconds;
  const auto on_aux = [&](std::string_view name, std::string_view value) {
    if (name == "ctime") seconds = ParseInteger(value);
  };
  // The fields come before the keys.
  const auto stop = [](const rdb::Record&) { return absl::CancelledError(""); };
  rdb::Read(**file, {.skip_unsupported_types = true, .on_aux = on_aux}, stop).IgnoreError();
  return seconds;
}

Comparison::Comparison(io::FileSystem& files, std::filesystem::path snapshot,
                       keyspace::Keyspace& keyspace, std::int64_t now_ms)
    : files_(files), snapshot_(std::move(snapshot)), keyspace_(keyspace), now_ms_(now_ms) {}

absl::Status Comparison::Begin() {
  const auto expect = [&](std::string_view name, const Saved& saved, const keyspace::Value&) {
    unseen_.emplace(name, saved);
  };
  return ReadSnapshot(expect).status();
}

// Each value that a key has had is there before some command that names it, or else at the end.
void Comparison::BeforeCommand(resp::Arguments args) {
  if (ChangesUnnamedKeys(args[0])) return DropAllSeen();
  for (const std::string_view word : args.subspan(1)) {
    for (auto [key, end] = unseen_.equal_range(word); key != end;) {
      key = IsLoaded(key->first, key->second) ? unseen_.erase(key) : std::next(key);
    }
  }
}

absl::StatusOr<Comparison::Result> Comparison::Finish() {
  DropAllSeen();
  Result result{.snapshot_has_news = !unseen_.empty()};
  std::uint64_t covered_keys = 0;
  const auto compare = [&](std::string_view name, const Saved& saved,
                           const keyspace::Value& value) {
    const auto look = [&](const keyspace::Value& logged, std::int64_t deadline_ms) {
      const bool matches = Matches(saved, logged, deadline_ms);
      result.is_same &= matches;
      result.log_covers &= matches || ValueCovers(logged, value);
      if (IsLive(deadline_ms) && (matches || ValueCovers(value, logged))) ++covered_keys;
    };
    if (!LookUp(saved.database, name, look)) result.is_same = result.log_covers = false;
  };
  const absl::StatusOr<rdb::Summary> summary = ReadSnapshot(compare);
  if (!summary.ok()) return summary.status();
  result.snapshot_covers = covered_keys == CountLiveKeys();
  result.is_same &= result.snapshot_covers;
  result.snapshot_has_other_types = !summary->skipped.empty();
  return result;
}

bool Comparison::Matches(const Saved& saved, const keyspace::Value& value,
                         std::int64_t deadline_ms) {
  const bool is_timely =
      deadline_ms == keyspace::kNoDeadline || saved.deadline_ms == keyspace::kNoDeadline
          ? deadline_ms == saved.deadline_ms
          : std::abs(deadline_ms - saved.deadline_ms) <= kDeadlineToleranceMs;
  return is_timely && VisitorsIn(value) == saved.count && HashOfContent(value) == saved.hash;
}

absl::StatusOr<rdb::Summary> Comparison::ReadSnapshot(Visit visit) const {
  const auto file = files_.OpenForReading(snapshot_);
  if (!file.ok()) return file.status();
  return rdb::Read(**file, {.skip_unsupported_types = true}, [&](const rdb::Record& record) {
    const std::int64_t deadline_ms = record.deadline_ms.value_or(keyspace::kNoDeadline);
    // A day that has expired has yet to roll up.
    if (IsLive(deadline_ms) || (deadline_ms >= 0 && calendar::SplitKeyName(record.key))) {
      const keyspace::Value value = keyspace::Value::FromBytes(record.value);
      visit(record.key, {record.database, deadline_ms, VisitorsIn(value), HashOfContent(value)},
            value);
    }
    return absl::OkStatus();
  });
}

// False if there is no such key.
bool Comparison::LookUp(std::uint32_t database, std::string_view name, Look look) const {
  if (std::cmp_greater_equal(database, keyspace_.database_count())) return false;
  const keyspace::Key key = keyspace_.MakeKey(name);
  const keyspace::ShardLock lock(keyspace_, keyspace::OnlyShard(key.shard()));
  const keyspace::Context context = keyspace::Context{.now_ms = now_ms_}.AsStored();
  const keyspace::KeyHandle handle =
      keyspace::Database(keyspace_, static_cast<int>(database), context).Open(key);
  if (handle.exists()) look(handle.value(), handle.deadline_ms());
  return handle.exists();
}

bool Comparison::IsLoaded(std::string_view name, const Saved& saved) const {
  bool matches = false;
  LookUp(saved.database, name, [&](const keyspace::Value& value, std::int64_t deadline_ms) {
    matches = Matches(saved, value, deadline_ms);
  });
  return matches;
}

void Comparison::DropAllSeen() {
  std::erase_if(unseen_, [&](const auto& key) { return IsLoaded(key.first, key.second); });
}

bool Comparison::IsLive(std::int64_t deadline_ms) const {
  return deadline_ms == keyspace::kNoDeadline || deadline_ms >= now_ms_;
}

std::uint64_t Comparison::CountLiveKeys() const {
  std::uint64_t count = 0;
  const auto count_in = [&](keyspace::Partition& partition) {
    for (keyspace::Table::Position at = 0; at < keyspace::Table::kEnd;) {
      at = partition.table().VisitBucket(
          at, [&](const keyspace::Entry& entry) { count += entry.IsExpired(now_ms_) ? 0 : 1; });
    }
  };
  const keyspace::ShardLock lock(keyspace_, keyspace::kAllShards);
  keyspace_.ForEachPartition([&](keyspace::Partition& partition) {
    count_in(partition);
    if (partition.has_reserved()) count_in(partition.reserved());
  });
  return count;
}

}  // namespace footfall::persistence
