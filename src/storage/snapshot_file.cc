#include "storage/snapshot_file.h"

#include <string>

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "base/version.h"
#include "io/replace_file.h"
#include "keyspace/database.h"
#include "rdb/reader.h"
#include "rdb/writer.h"

namespace footfall::storage {
namespace {

absl::Status WriteBatch(rdb::Writer& writer, const keyspace::Snapshot::Batch& batch) {
  std::string scratch;
  for (const keyspace::SavedKey& key : batch.keys) {
    rdb::Record record{.database = static_cast<std::uint32_t>(batch.database),
                       .key = key.name,
                       .value = key.value.View(scratch)};
    if (key.deadline_ms != keyspace::kNoDeadline) record.deadline_ms = key.deadline_ms;
    FOOTFALL_RETURN_IF_ERROR(writer.Write(record));
  }
  return absl::OkStatus();
}

absl::Status Insert(keyspace::Keyspace& keyspace, const rdb::Record& record, std::int64_t now_ms) {
  if (record.database >= static_cast<std::uint32_t>(keyspace.database_count())) {
    return Error("key {} is in database {}, but the setting databases is {}", Quoted(record.key),
                 record.database, keyspace.database_count());
  }
  const keyspace::Key key = keyspace.MakeKey(record.key);
  keyspace::Value value = keyspace::Value::FromBytes(record.value);

  const keyspace::ShardLock lock(keyspace, keyspace::OnlyShard(key.shard()));
  keyspace::KeyHandle handle =
      keyspace::Database(keyspace, static_cast<int>(record.database), now_ms).Open(key);
  if (handle.exists()) return Error("key {} appears twice", Quoted(record.key));
  handle.Set(std::move(value), record.deadline_ms.value_or(keyspace::kNoDeadline));
  return absl::OkStatus();
}

}  // namespace

std::filesystem::path SnapshotPath(const config::Settings& settings) {
  return std::filesystem::path(settings.dir) / settings.dbfilename;
}

absl::Status WriteSnapshotFile(io::FileSystem& files, const config::Settings& settings,
                               keyspace::Snapshot& snapshot, std::int64_t now_ms,
                               absl::FunctionRef<bool()> cancelled) {
  return io::ReplaceFile(files, SnapshotPath(settings), [&](io::Sink& sink) {
    rdb::Writer writer(sink, settings.rdbcompression);
    FOOTFALL_RETURN_IF_ERROR(writer.WriteAux("footfall-ver", Version()));
    // The reader recognises a file whose newlines were converted by this field.
    FOOTFALL_RETURN_IF_ERROR(writer.WriteAux("redis-bits", std::to_string(sizeof(void*) * 8)));
    FOOTFALL_RETURN_IF_ERROR(writer.WriteAux("ctime", std::to_string(now_ms / 1000)));
    while (const auto batch = snapshot.Next()) {
      if (cancelled()) return absl::CancelledError("the save was cancelled");
      FOOTFALL_RETURN_IF_ERROR(WriteBatch(writer, *batch));
    }
    return writer.Finish();
  });
}

absl::Status LoadSnapshotFile(io::FileSystem& files, const config::Settings& settings,
                              keyspace::Keyspace& keyspace, std::int64_t now_ms) {
  const std::filesystem::path path = SnapshotPath(settings);
  const auto file = files.OpenForReading(path);
  if (!file.ok()) return absl::IsNotFound(file.status()) ? absl::OkStatus() : file.status();

  std::uint64_t expired = 0;
  const auto summary =
      rdb::Read(**file, {.skip_unsupported_types = settings.skip_unsupported_types},
                [&](const rdb::Record& record) {
                  if (record.deadline_ms.value_or(now_ms) >= now_ms) {
                    return Insert(keyspace, record, now_ms);
                  }
                  ++expired;
                  return absl::OkStatus();
                });
  if (!summary.ok()) return Annotate(summary.status(), "cannot load " + path.string());

  spdlog::info("Loaded {} keys from {}; {} more had expired", summary->keys - expired,
               path.string(), expired);
  for (const auto& [type, count] : summary->skipped) {
    spdlog::warn("Left out {} of type {}, which the next save will drop from {}", count, type,
                 path.string());
  }
  return absl::OkStatus();
}

}  // namespace footfall::storage
