#include "data/persistence/loader.h"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "base/numbers.h"
#include "base/text.h"
#include "data/calendar/span.h"
#include "data/keyspace/database.h"
#include "data/persistence/image.h"
#include "formats/rdb/reader.h"

namespace footfall::persistence {
namespace {

void WarnOfSkippedKeys(const std::map<std::string, std::uint64_t>& skipped,
                       const std::filesystem::path& path) {
  for (const auto& [type, count] : skipped) {
    spdlog::warn("Left out {} of type {}, which will be lost when {} is replaced", count, type,
                 path.string());
  }
}

}  // namespace

Loader::Loader(io::FileSystem& files, Options options, keyspace::Keyspace& keyspace,
               const ScriptStore& scripts, std::int64_t now_ms)
    : files_(files),
      options_(std::move(options)),
      keyspace_(keyspace),
      scripts_(scripts),
      context_{now_ms, /*expiry_ms=*/0, nullptr, keyspace::Author::kServer} {}

absl::Status Loader::LoadSnapshot() {
  const std::filesystem::path path = options_.snapshot_path();
  const auto file = files_.OpenForReading(path);
  if (!file.ok()) return absl::IsNotFound(file.status()) ? absl::OkStatus() : file.status();

  rdb::ReadOptions options{.skip_unsupported_types = options_.skip_unsupported_types};
  options.on_aux = std::bind_front(&Loader::OnAux, this);
  FingerprintingSource source(**file);
  const auto summary = rdb::Read(source, options, std::bind_front(&Loader::OnRecord, this));
  if (!summary.ok()) return Annotate(summary.status(), "cannot load " + path.string());
  const absl::StatusOr<Fingerprint> fingerprint = source.Finish();
  if (!fingerprint.ok()) return fingerprint.status();
  snapshot_fingerprint_ = *fingerprint;

  spdlog::info("Loaded {} keys from {}; {} more had expired", summary->keys - expired_keys_,
               path.string(), expired_keys_);
  WarnOfSkippedKeys(summary->skipped, path);
  return absl::OkStatus();
}

absl::StatusOr<int> Loader::StageSnapshot(rdb::Decoder& in) {
  is_staging_ = true;
  std::int64_t database = 0;
  const rdb::ReadOptions options{.skip_unsupported_types = options_.skip_unsupported_types,
                                 .on_aux =
                                     [&](std::string_view name, std::string_view value) {
                                       if (name == kStreamDatabaseField)
                                         database = ParseInteger(value).value_or(0);
                                       OnAux(name, value);
                                     },
                                 .commands_may_follow = true};
  const auto summary = rdb::Read(in, options, std::bind_front(&Loader::OnRecord, this));
  if (!summary.ok()) return summary.status();
  if (database >= keyspace_.database_count()) {
    return Error("it writes to database {}, but the setting databases is {}", database,
                 keyspace_.database_count());
  }
  for (const auto& [type, count] : summary->skipped) {
    spdlog::warn("Left out {} of type {}, which the primary has", count, type);
  }
  return static_cast<int>(std::max<std::int64_t>(database, 0));
}

absl::StatusOr<std::vector<aof::FileSummary>> Loader::LoadAof(
    const std::filesystem::path& directory, const aof::Manifest& manifest, const Replay& replay) {
  replay_ = &replay;
  auto summaries = aof::ReadLog(files_, directory, manifest,
                                {.skip_unsupported_types = options_.skip_unsupported_types}, *this);
  replay_ = nullptr;
  if (absl::IsDataLoss(summaries.status())) {
    return absl::DataLossError(
        fmt::format("cannot load the log: {}. Restore a backup, or see footfall check --repair",
                    Message(summaries.status())));
  }
  if (!summaries.ok()) return Annotate(summaries.status(), "cannot load the log");

  for (const aof::FileSummary& file : *summaries) {
    FOOTFALL_RETURN_IF_ERROR(CheckTail(file));
    is_from_footfall_ |= file.commands > file.unframed_commands;
    if (file.keys > 0) spdlog::info("Loaded {} keys from {}", file.keys, file.path.string());
    if (file.commands > 0) {
      spdlog::info("Replayed {} commands from {}", file.commands, file.path.string());
    }
    WarnOfSkippedKeys(file.skipped, file.path);
  }
  for (const auto& [name, count] : skipped_commands_) {
    spdlog::warn("Left out {} of the command {}, which will be lost when the log is rewritten",
                 count, Quoted(name));
  }
  return summaries;
}

absl::Status Loader::CheckTail(const aof::FileSummary& file) const {
  // Redis and release 0.1 start a file empty, so this may be right.
  if (file.size_bytes == 0) {
    spdlog::warn("{} is empty. If anything was written since the last rewrite, it is missing",
                 file.path.string());
  }
  if (file.good_bytes == file.size_bytes) return absl::OkStatus();
  const std::string finding =
      fmt::format("{} ends in {} unfinished or zeroed bytes at offset {}", file.path.string(),
                  file.size_bytes - file.good_bytes, file.good_bytes);
  if (!options_.aof_load_truncated) {
    return absl::DataLossError(fmt::format(
        "{}. To drop it, run footfall check --repair or set aof-load-truncated to yes", finding));
  }
  spdlog::warn("{}, which is dropped. Unless a crash explains it, writes are missing", finding);
  return absl::OkStatus();
}

// An AOF or a primary may yet lift a deadline that has passed, and says itself when a key went.
bool Loader::IsObsolete(const rdb::Record& record) const {
  const std::int64_t deadline_ms = record.deadline_ms.value_or(context_.now_ms);
  if (deadline_ms < 0) return true;
  if (replay_ != nullptr || is_staging_ || deadline_ms >= context_.now_ms) return false;
  // A series must roll its day up, or note the loss.
  return !calendar::SplitKeyName(record.key);
}

absl::Status Loader::OnRecord(const rdb::Record& record) {
  if (IsObsolete(record)) {
    ++expired_keys_;
    return absl::OkStatus();
  }
  if (std::cmp_greater_equal(record.database, keyspace_.database_count())) {
    return Error("key {} is in database {}, but the setting databases is {}", Quoted(record.key),
                 record.database, keyspace_.database_count());
  }
  const keyspace::Key key = keyspace_.MakeKey(record.key);
  keyspace::Value value = keyspace::Value::FromBytes(record.value);

  const keyspace::ShardLock lock(keyspace_, keyspace::OnlyShard(key.shard()));
  const int database = static_cast<int>(record.database);
  keyspace::KeyHandle handle =
      keyspace::Database(keyspace_, is_staging_ ? keyspace_.StagingOf(database) : database,
                         context_)
          .Open(key);
  if (handle.exists()) return Error("key {} appears twice", Quoted(record.key));
  handle.Set(std::move(value), record.deadline_ms.value_or(keyspace::kNoDeadline));
  return absl::OkStatus();
}

// Clients send a script again when it is missing, so one that does not compile need not stop a
// start.
void Loader::OnAux(std::string_view name, std::string_view value) {
  is_from_footfall_ |= name == kVersionField;
  has_ledgers_ |= name == kLedgersField;
  if (name != kScriptField) return;
  const absl::Status status = scripts_.load(value);
  if (!status.ok()) spdlog::warn("Left out a script: {}", Message(status));
}

void Loader::OnFileStart() { (*replay_)({{"SELECT", "0"}}).IgnoreError(); }

absl::Status Loader::OnCommand(resp::Arguments args) {
  absl::Status status = (*replay_)(args);
  if (status.ok()) return status;
  if (!options_.skip_unsupported_types) {
    if (!absl::IsUnimplemented(status)) return status;
    return absl::UnimplementedError(
        fmt::format("{}; to load the rest and lose what it did, set skip-unsupported-types to yes",
                    Message(status)));
  }
  // A known command fails too if it names a key that was left out.
  if (!absl::IsUnimplemented(status) && !absl::IsNotFound(status)) return status;
  ++skipped_commands_[ToUpper(args[0])];
  return absl::OkStatus();
}

}  // namespace footfall::persistence
