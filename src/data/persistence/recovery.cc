#include "data/persistence/recovery.h"

#include <utility>

#include <spdlog/spdlog.h>

#include "data/persistence/comparison.h"
#include "data/persistence/fingerprint.h"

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
  if (verdict == Verdict::kStranger) {
    return Conflict(found, "is not the snapshot that was last written or loaded beside");
  }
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

// Their writer would load the one that appendonly names. That stands, unless there is a sign that
// the other has more.
Recovery::Outcome Recovery::FromUnrecordedPair(const AofDirectory::Found& found,
                                               const Replay& replay) {
  const bool snapshot_is_later =
      IsLaterSnapshotOfRedis(files_, options_.snapshot_path(), found.directory, found.manifest);
  if (snapshot_is_later && !options_.appendonly) {
    spdlog::warn("{} is not loaded, as the snapshot is newer", found.location.string());
    return FromSnapshot();
  }
  Outcome outcome = FromAof(found, replay);
  // A command that was left out may have changed a string, so a difference would prove nothing.
  const bool trusts_aof = !snapshot_is_later || loader_.has_skipped_commands();
  if (!outcome.ok() || (options_.appendonly && trusts_aof)) return outcome;

  const absl::StatusOr<bool> matches = SnapshotMatches(files_, options_, keyspace_, now_ms_);
  // A damaged snapshot has nothing to offer.
  if (matches.value_or(false) || absl::IsDataLoss(matches.status())) return outcome;
  return Conflict(
      found, snapshot_is_later ? "is newer than, and has other data than," : "has other data than");
}

absl::Status Recovery::Conflict(const AofDirectory::Found& found, std::string_view finding) const {
  return absl::FailedPreconditionError(
      fmt::format("{0} {1} the log {2}, and loading either would lose what only the other has. To "
                  "keep the snapshot's data, move {2} away. To keep the log's, move {0} away",
                  options_.snapshot_path().string(), finding, found.location.string()));
}

}  // namespace footfall::persistence
