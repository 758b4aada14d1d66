#include "data/persistence/comparison.h"

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/numbers.h"
#include "data/persistence/image.h"
#include "formats/rdb/reader.h"
#include "sketch/hll/redis_bytes.h"

namespace footfall::persistence {
namespace {

// In Unix seconds. Empty for a snapshot of Footfall's.
std::optional<std::int64_t> WhenRedisTook(io::Source& snapshot) {
  std::optional<std::int64_t> seconds;
  bool is_ours = false;
  const auto on_aux = [&](std::string_view name, std::string_view value) {
    if (name == "ctime") seconds = ParseInteger(value);
    is_ours |= name == kVersionField;
  };
  // The fields come before the keys.
  const auto stop = [](const rdb::Record&) { return absl::CancelledError(""); };
  rdb::Read(snapshot, {.skip_unsupported_types = true, .on_aux = on_aux}, stop).IgnoreError();
  return is_ours ? std::nullopt : seconds;
}

// A sum over the keys, so that their order does not matter. It leaves out what a replay need not
// repeat exactly: a sketch's encoding and cached count, and the very millisecond of a deadline.
class DataDigest {
 public:
  explicit DataDigest(std::int64_t now_ms) : now_ms_(now_ms) {}

  void Add(const rdb::Record& record) {
    if (record.deadline_ms.value_or(now_ms_) < now_ms_) return;
    const std::hash<std::string_view> hash;
    const absl::StatusOr<hll::Sketch> sketch = hll::Decode(record.value);
    const std::uint64_t value = sketch.ok() ? sketch->registers().Estimate() : hash(record.value);
    sum_ += hash(fmt::format("{} {} {} {}", record.database, record.deadline_ms.has_value(), value,
                             record.key));
  }

  std::uint64_t sum() const { return sum_; }

 private:
  std::int64_t now_ms_;
  std::uint64_t sum_ = 0;
};

void AddKeys(keyspace::Partition& partition, int database, DataDigest& digest) {
  std::string scratch;
  for (keyspace::Table::Position at = 0; at < keyspace::Table::kEnd;) {
    at = partition.table().VisitBucket(at, [&](const keyspace::Entry& entry) {
      rdb::Record record{.database = static_cast<std::uint32_t>(database),
                         .key = entry.name(),
                         .value = entry.value().View(scratch)};
      if (entry.has_deadline()) record.deadline_ms = entry.deadline_ms();
      digest.Add(record);
    });
  }
}

}  // namespace

// The snapshot's own time survives a copy, and the file's time is finer. Both have to agree.
bool IsLaterSnapshotOfRedis(io::FileSystem& files, const std::filesystem::path& snapshot,
                            const std::filesystem::path& aof_directory,
                            const aof::Manifest& manifest) {
  const auto file = files.OpenForReading(snapshot);
  const std::optional<std::int64_t> taken_seconds =
      file.ok() ? WhenRedisTook(**file) : std::nullopt;
  const absl::StatusOr<std::int64_t> saved_ms = files.ModificationTime(snapshot);
  if (!taken_seconds || !saved_ms.ok()) return false;
  return std::ranges::all_of(LiveParts(manifest), [&](const aof::Part& part) {
    const absl::StatusOr<std::int64_t> ms = files.ModificationTime(aof_directory / part.name);
    return ms.ok() && *ms < *saved_ms && *ms / 1000 <= *taken_seconds;
  });
}

absl::StatusOr<bool> SnapshotMatches(io::FileSystem& files, const Options& options,
                                     keyspace::Keyspace& keyspace, std::int64_t now_ms) {
  const auto file = files.OpenForReading(options.snapshot_path());
  if (!file.ok()) return file.status();
  DataDigest saved(now_ms);
  const auto summary = rdb::Read(**file, {.skip_unsupported_types = options.skip_unsupported_types},
                                 [&](const rdb::Record& record) {
                                   saved.Add(record);
                                   return absl::OkStatus();
                                 });
  if (!summary.ok()) return summary.status();

  DataDigest loaded(now_ms);
  const keyspace::ShardLock lock(keyspace, keyspace::kAllShards);
  keyspace.ForEachPartition([&](keyspace::Partition& partition) {
    AddKeys(partition, partition.database(), loaded);
    if (partition.has_reserved()) AddKeys(partition.reserved(), partition.database(), loaded);
  });
  return saved.sum() == loaded.sum();
}

}  // namespace footfall::persistence
