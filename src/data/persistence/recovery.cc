#include "data/persistence/recovery.h"

#include <algorithm>
#include <utility>

#include <spdlog/spdlog.h>

#include "data/persistence/fingerprint.h"
#include "formats/aof/repair.h"

namespace footfall::persistence {

absl::StatusOr<std::optional<LoadedAof>> Recovery::Run(const Replay& replay) {
  const absl::StatusOr<std::optional<AofDirectory::Found>> aof = directory_.Find();
  if (!aof.ok()) return aof.status();
  if (!aof->has_value()) return FromSnapshot();
  const AofDirectory::Found& found = **aof;

  const auto file = files_.OpenForReading(options_.snapshot_path());
  if (absl::IsNotFound(file.status())) return FromAof(found, replay);
  if (!file.ok()) return file.status();
  const absl::StatusOr<Fingerprint> fingerprint = FingerprintingSource(**file).Finish();
  if (!fingerprint.ok()) return fingerprint.status();
  snapshot_ = *fingerprint;
  // A killed process may have left its name unsynced, and the record is about to rely on it.
  FOOTFALL_RETURN_IF_ERROR(files_.SyncDirectory(options_.dir));

  using Verdict = SnapshotRecord::Verdict;
  const Verdict verdict = directory_.snapshots().Judge(options_.dbfilename, snapshot_->ToString());
  if (verdict == Verdict::kBehind) return FromAof(found, replay);
  if (verdict == Verdict::kNoRecord) return FromUnrecordedPair(found, replay);
  if (verdict == Verdict::kStranger) return FromAofBesideStranger(found, replay);
  // A crash came between a save with the AOF off and the retirement of the AOF.
  FOOTFALL_RETURN_IF_ERROR(FromSnapshot().status());
  FOOTFALL_RETURN_IF_ERROR(directory_.Retire(now_ms_));
  return std::nullopt;
}

Recovery::Outcome Recovery::FromSnapshot() {
  FOOTFALL_RETURN_IF_ERROR(loader_.LoadSnapshot());
  if (const std::optional<Fingerprint>& loaded = loader_.snapshot_fingerprint()) {
    directory_.NoteSnapshot({options_.dbfilename, loaded->ToString()});
  }
  return std::nullopt;
}

Recovery::Outcome Recovery::FromAof(const AofDirectory::Found& found, const Replay& replay) {
  if (!options_.appendonly) {
    spdlog::warn("Loading {} although appendonly is off, as no snapshot has replaced it yet",
                 found.location.string());
  }
  auto files = loader_.LoadAof(found.directory, found.manifest, replay);
  if (!files.ok()) return files.status();
  if (snapshot_) directory_.NoteSnapshot({options_.dbfilename, snapshot_->ToString()});
  return LoadedAof{found, *std::move(files)};
}

// Redis and release 0.1 save as they stop, even if they only read with the AOF off.
Recovery::Outcome Recovery::FromAofBesideStranger(const AofDirectory::Found& found,
                                                  const Replay& replay) {
  Outcome outcome = FromAof(found, replay);
  if (outcome.ok()) {
    const auto result = Comparison(files_, options_.snapshot_path(), keyspace_, now_ms_).Finish();
    if (result.ok() && result->is_same && !result->snapshot_has_other_types) return outcome;
  }
  return Conflict(found, "is not the snapshot that was last written or loaded beside");
}

Recovery::Outcome Recovery::FromUnrecordedPair(const AofDirectory::Found& found,
                                               const Replay& replay) {
  Comparison comparison(files_, options_.snapshot_path(), keyspace_, now_ms_);
  const absl::Status readable = comparison.Begin();
  Outcome outcome = FromAof(found, [&](resp::Arguments args) {
    comparison.BeforeCommand(args);
    return replay(args);
  });
  const Age age = AgeOfSnapshot(found);
  if (!outcome.ok()) {
    if (!readable.ok() || age != Age::kAfterLog) return outcome;
    spdlog::warn("Passing over an error in a log that is out of date: {}",
                 Message(outcome.status()));
    return FromSnapshotInstead(found, replay);
  }

  // A snapshot that cannot be read is passed over, unless it is sound and surely the newer.
  const absl::StatusOr<Comparison::Result> result = comparison.Finish();
  if (!result.ok() && !absl::IsDataLoss(result.status()) && age == Age::kAfterLog) {
    return Annotate(result.status(), "cannot read " + options_.snapshot_path().string());
  }
  const Choice choice = result.ok() ? Choose(*result, age) : Choice::kAof;
  if (choice == Choice::kNeither) return Conflict(found, "has other data than");
  if (choice == Choice::kSnapshot) return FromSnapshotInstead(found, replay);
  if (!result.ok() || !result->is_same || result->snapshot_has_other_types) {
    FOOTFALL_RETURN_IF_ERROR(KeepSnapshot());
  }
  return outcome;
}

Recovery::Age Recovery::AgeOfSnapshot(const AofDirectory::Found& found) const {
  const std::optional<std::int64_t> taken = WhenTaken(files_, options_.snapshot_path());
  if (!taken) return Age::kUnknown;
  // A copy can only make these times later, which hides the sign but never fakes it.
  const auto is_older = [&](const aof::Part& part) {
    const absl::StatusOr<std::int64_t> ms = files_.ModificationTime(found.directory / part.name);
    return ms.ok() && *ms / 1000 < *taken;
  };
  if (std::ranges::all_of(LiveParts(found.manifest), is_older)) return Age::kAfterLog;

  if (!found.manifest.base) return Age::kUnknown;
  const std::int64_t based =
      WhenTaken(files_, found.directory / found.manifest.base->name).value_or(*taken);
  if (*taken == based) return Age::kUnknown;
  return *taken < based ? Age::kBeforeBase : Age::kAfterBase;
}

// The AOF is right, unless the snapshot has news from after its base. Only a server that had the
// AOF off can have saved that.
Recovery::Choice Recovery::Choose(const Comparison::Result& result, Age age) const {
  if (result.is_same || age == Age::kBeforeBase) return Choice::kAof;
  if (!result.snapshot_has_news) {
    // A later server may have deleted keys, or have saved an old snapshot again.
    return age == Age::kAfterLog ? Choice::kNeither : Choice::kAof;
  }
  // The AOF may have been turned on again since, so it takes a second sign.
  if (age == Age::kAfterLog || result.snapshot_covers) return Choice::kSnapshot;
  if (age == Age::kUnknown) return result.log_covers ? Choice::kAof : Choice::kNeither;
  return options_.appendonly ? Choice::kNeither : Choice::kSnapshot;
}

// The AOF is not claimed, so its files are moved aside before a new one is written.
Recovery::Outcome Recovery::FromSnapshotInstead(const AofDirectory::Found& found,
                                                const Replay& replay) {
  spdlog::warn("{} is newer than the log {}, and is loaded instead. The log's files are kept",
               options_.snapshot_path().string(), found.location.string());
  FOOTFALL_RETURN_IF_ERROR(replay({{"FLUSHALL"}}));
  keyspace_.FreeFlushed();
  loader_.ForgetAof();
  return FromSnapshot();
}

// The name follows from the bytes, so that starting again makes no second copy.
absl::Status Recovery::KeepSnapshot() {
  const std::filesystem::path path = options_.snapshot_path();
  const std::filesystem::path kept =
      fmt::format("{}.old-{:08x}", path.native(), snapshot_.value_or(Fingerprint()).crc);
  if (!aof::CopyFile(files_, path, kept).ok()) {  // The disk may be full.
    FOOTFALL_RETURN_IF_ERROR(files_.Rename(path, kept));
    FOOTFALL_RETURN_IF_ERROR(files_.SyncDirectory(options_.dir));
  }
  spdlog::warn("{} differs from the log, and is not loaded. It is kept as {}", path.string(),
               kept.string());
  return absl::OkStatus();
}

absl::Status Recovery::Conflict(const AofDirectory::Found& found, std::string_view finding) const {
  return absl::FailedPreconditionError(
      fmt::format("{0} {1} the log {2}, and loading either would lose what only the other has. To "
                  "keep the snapshot's data, move {2} away. To keep the log's, move {0} away",
                  options_.snapshot_path().string(), finding, found.location.string()));
}

}  // namespace footfall::persistence
