#include "data/persistence/aof_directory.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include <spdlog/spdlog.h>

#include "base/io/replace_file.h"
#include "base/numbers.h"
#include "formats/aof/frame.h"

namespace footfall::persistence {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

bool Has(const Names& sorted, const fs::path& path) {
  return std::ranges::binary_search(sorted, path.filename().native());
}

bool Lists(const aof::Manifest& manifest, std::string_view name) {
  return std::ranges::any_of(LiveParts(manifest),
                             [&](const aof::Part& part) { return part.name == name; });
}

bool IsBlankFile(io::FileSystem& files, const fs::path& path) {
  const auto file = files.OpenForReading(path);
  return file.ok() && aof::IsBlank(**file).value_or(false);
}

}  // namespace

AofDirectory::AofDirectory(io::FileSystem& files, const CurrentOptions& options)
    : files_(files),
      options_(options),
      path_(fs::path(options().dir) / options().appenddirname),
      prefix_(options().appendfilename),
      snapshots_(files, path_ / (prefix_ + ".snapshots")) {}

absl::StatusOr<std::optional<AofDirectory::Found>> AofDirectory::Find() {
  const absl::StatusOr<Survey> disk = Look();
  if (!disk.ok()) return disk.status();
  if (disk->has_manifest) {
    absl::StatusOr<aof::Manifest> manifest = aof::ReadManifest(files_, manifest_path());
    if (!manifest.ok()) return manifest.status();
    FOOTFALL_RETURN_IF_ERROR(CheckNothingIsUnlisted(*disk, &*manifest));
    FOOTFALL_RETURN_IF_ERROR(snapshots_.Read());
    return Found{path_, *std::move(manifest), path_, disk->has_marker};
  }
  if (disk->is_marked_lost) {
    return absl::DataLossError(fmt::format(
        "the log was removed or replaced while the server ran, and was not written again in time. "
        "Restore it, or remove {} to start without it",
        lost_path().string()));
  }
  if (!disk->has_marker && !disk->has_outdated_manifest) {
    FOOTFALL_RETURN_IF_ERROR(CheckNothingIsUnlisted(*disk, nullptr));
  }
  if (!disk->has_single_file) return std::nullopt;
  FOOTFALL_RETURN_IF_ERROR(snapshots_.Read());
  return Found{io::DirectoryOf(path_), {.base = aof::Part{prefix_, 1}}, single_file_path()};
}

// A crash in a rewrite may leave a new base, a blank increment or older files, but never changes
// that are newer than the manifest.
absl::Status AofDirectory::CheckNothingIsUnlisted(const Survey& disk,
                                                  const aof::Manifest* manifest) const {
  for (const aof::Part& part : disk.parts) {
    if (manifest != nullptr) {
      const std::int64_t last =
          manifest->increments.empty() ? INT64_MAX : manifest->increments.back().sequence;
      if (!part.name.ends_with(".incr.aof") || part.sequence <= last) continue;
      if (Lists(*manifest, part.name)) continue;
    }
    if (IsBlankFile(files_, path_ / part.name)) continue;
    return absl::DataLossError(fmt::format(
        "{} {} {}. Restore the manifest, or move the file away to start without it",
        manifest_path().string(),
        manifest == nullptr ? "is missing, but there is" : "does not list the newer file",
        (path_ / part.name).string()));
  }
  return absl::OkStatus();
}

void AofDirectory::Claim(const Found& found) {
  if (found.directory != path_) return;
  SetManifest({found.manifest.base, found.manifest.increments});
  replaced_ = found.manifest.history;
  std::erase_if(replaced_,
                [&](const aof::Part& part) { return path_ / part.name == snapshots_.path(); });
  TakeOwnership();
  if (manifest_->base) last_base_ = manifest_->base->sequence;
  if (!manifest_->increments.empty()) last_increment_ = manifest_->increments.back().sequence;
}

absl::StatusOr<AofDirectory::File> AofDirectory::Reopen(const Found& found,
                                                        std::span<aof::FileSummary> files) {
  if (!manifest_ || manifest_->increments.empty() || found.needs_rewrite) return nullptr;

  // What a killed process wrote may not be on disk yet, and later writes will build on it.
  File last;
  for (aof::FileSummary& file : files) {
    const bool torn = file.good_bytes < file.size_bytes;
    if (!torn && manifest_->base && file.path.filename() == manifest_->base->name) continue;
    absl::StatusOr<File> opened = files_.OpenForAppending(file.path);
    if (!opened.ok()) return opened.status();
    last = *std::move(opened);
    if (torn) FOOTFALL_RETURN_IF_ERROR(last->Truncate(file.good_bytes));
    if (&file == &files.back() && file.good_bytes == 0) {
      file.has_opening_frame = last->Write(aof::OpeningFrame()).ok();
      if (file.has_opening_frame) file.good_bytes = aof::kFrameHeaderBytes;
      FOOTFALL_RETURN_IF_ERROR(last->Truncate(file.good_bytes));  // In case the disk is full.
    }
    if (!last->Sync().ok()) {
      MarkForRewrite();
      return nullptr;
    }
  }
  FOOTFALL_RETURN_IF_ERROR(files_.SyncDirectory(path_));
  Stamp(found.manifest, files);
  return last;
}

// Brings the record of snapshots up to date, and adds what a manifest of another program lacks. The
// AOF is sound without either, so a full disk does not stop the start.
void AofDirectory::Stamp(const aof::Manifest& found, std::span<const aof::FileSummary> files) {
  aof::Manifest stamped = *manifest_;
  auto file = files.last(stamped.increments.size()).begin();
  for (aof::Part& increment : stamped.increments) {
    increment.nonempty = file->good_bytes > 0;
    increment.opening = (file++)->has_opening_frame;
  }
  snapshots_.MarkAllBehind();
  (AsStored(stamped) == found ? snapshots_.Store() : Publish(stamped)).IgnoreError();
}

// Redis and release 0.1 delete the files that a manifest lists as history when they start. So the
// record of snapshots, which they would not keep up to date, is listed as such.
aof::Manifest AofDirectory::AsStored(aof::Manifest manifest) const {
  manifest.history = {{snapshots_.path().filename(), 1}};
  return manifest;
}

void AofDirectory::SetManifest(const aof::Manifest& manifest) {
  manifest_ = manifest;
  const std::lock_guard lock(needed_mutex_);
  needed_ = {manifest_path()};
  for (const aof::Part& part : LiveParts(manifest)) needed_.push_back(path_ / part.name);
}

std::optional<fs::path> AofDirectory::FindMissingFile() const {
  const std::lock_guard lock(needed_mutex_);
  for (const fs::path& path : needed_) {
    if (absl::IsNotFound(files_.ModificationTime(path).status())) return path;
  }
  return std::nullopt;
}

void AofDirectory::Disown() {
  owned_ = false;
  was_disowned_ = true;
  lock_.reset();
  manifest_.reset();
  replaced_.clear();
}

// It need not be durable: a power loss ends the doubt.
void AofDirectory::MarkForRewrite() const { files_.Create(marker_path()).IgnoreError(); }

absl::Status AofDirectory::Prepare(std::int64_t now_ms) {
  if (!owned_ && was_disowned_) FOOTFALL_RETURN_IF_ERROR(MarkLost());
  // An AOF that was not loaded holds other data, which is not ours to overwrite.
  if (!owned_) FOOTFALL_RETURN_IF_ERROR(MoveOtherAofAside(now_ms));
  FOOTFALL_RETURN_IF_ERROR(files_.CreateDirectories(path_));
  TakeOwnership();
  if (manifest_) return absl::OkStatus();
  FOOTFALL_RETURN_IF_ERROR(files_.SyncDirectory(io::DirectoryOf(path_)));
  FOOTFALL_RETURN_IF_ERROR(files_.Create(marker_path()).status());
  return files_.SyncDirectory(path_);
}

aof::Part AofDirectory::NewPart(std::int64_t& last_sequence, std::string_view suffix) const {
  while (true) {
    ++last_sequence;
    aof::Part part{fmt::format("{}.{}.{}", prefix_, last_sequence, suffix), last_sequence};
    if (!manifest_ || !Lists(*manifest_, part.name)) return part;
  }
}

aof::Part AofDirectory::NewIncrement() {
  aof::Part part = NewPart(last_increment_, "incr.aof");
  part.nonempty = part.opening = true;
  return part;
}

absl::StatusOr<AofDirectory::File> AofDirectory::Create(const aof::Part& increment) {
  absl::StatusOr<File> file = files_.Create(path_ / increment.name);
  if (!file.ok()) return file;
  FOOTFALL_RETURN_IF_ERROR((*file)->Write(aof::OpeningFrame()));
  FOOTFALL_RETURN_IF_ERROR((*file)->Sync());
  FOOTFALL_RETURN_IF_ERROR(files_.SyncDirectory(path_));
  return file;
}

absl::Status AofDirectory::Publish(const aof::Manifest& manifest) {
  FOOTFALL_RETURN_IF_ERROR(snapshots_.Store());
  FOOTFALL_RETURN_IF_ERROR(io::ReplaceFile(files_, manifest_path(), [&](io::Sink& sink) {
    return sink.Write(aof::PrintManifest(AsStored(manifest)));
  }));
  // If an AOF could not be retired, the snapshot that was ahead of it is not ahead of this one.
  snapshots_.MarkAllBehind();
  FOOTFALL_RETURN_IF_ERROR(snapshots_.Store());
  if (manifest_) std::ranges::copy(LiveParts(*manifest_), std::back_inserter(replaced_));
  SetManifest(manifest);
  return absl::OkStatus();
}

void AofDirectory::Discard(const aof::Part& part) {
  const absl::StatusOr<aof::Manifest> on_disk = aof::ReadManifest(files_, manifest_path());
  if (on_disk.ok() ? Lists(*on_disk, part.name) : !absl::IsNotFound(on_disk.status())) return;
  files_.Remove(path_ / part.name).IgnoreError();
}

// What cannot be removed only takes room, and is tried again after the next rewrite.
void AofDirectory::RemoveUnlisted(std::int64_t now_ms) {
  Survey disk = Look().value_or(Survey());
  std::ranges::move(std::exchange(replaced_, {}), std::back_inserter(disk.parts));
  for (const aof::Part& part : disk.parts) {
    if (!Lists(*manifest_, part.name)) files_.Remove(path_ / part.name).IgnoreError();
  }
  if (disk.has_outdated_manifest) files_.Remove(outdated_path()).IgnoreError();
  if (disk.has_marker) files_.Remove(marker_path()).IgnoreError();
  if (disk.is_marked_lost) files_.Remove(lost_path()).IgnoreError();
  if (disk.has_single_file) RetireSingleFile(now_ms).IgnoreError();
}

absl::Status AofDirectory::ExpectSnapshot(const SnapshotFile& snapshot) {
  snapshots_.Add(snapshot);
  return HasAof() ? snapshots_.Store() : absl::OkStatus();
}

absl::Status AofDirectory::AcceptSnapshot(const SnapshotFile& snapshot, std::int64_t now_ms) {
  snapshots_.Replace(snapshot);
  if (snapshot.is_ahead) return Retire(now_ms);
  return HasAof() ? snapshots_.Store() : absl::OkStatus();
}

absl::Status AofDirectory::Retire(std::int64_t now_ms) {
  const absl::StatusOr<Survey> disk = Look();
  if (!disk.ok()) return disk.status();
  // This one first, as the manifest hides it.
  if (disk->has_single_file) FOOTFALL_RETURN_IF_ERROR(RetireSingleFile(now_ms));
  if (disk->has_manifest) FOOTFALL_RETURN_IF_ERROR(RetireManifest());
  if (disk->is_marked_lost) FOOTFALL_RETURN_IF_ERROR(files_.Remove(lost_path()));
  snapshots_.MarkAllBehind();
  return snapshots_.Remove();
}

// True if it cannot be told.
bool AofDirectory::HasAof() const {
  const absl::StatusOr<Survey> disk = Look();
  return !disk.ok() || disk->has_manifest || disk->has_single_file;
}

// The lock is for footfall check --repair, which may not know the data directory of a linked one.
void AofDirectory::TakeOwnership() {
  if (std::exchange(owned_, true)) return;
  if (auto lock = files_.LockDirectory(path_); lock.ok()) lock_ = *std::move(lock);
}

absl::Status AofDirectory::MarkLost() {
  // Another server may have been started in this one's place.
  absl::Status lock = files_.LockDirectory(path_).status();
  if (absl::IsUnavailable(lock)) return lock;
  FOOTFALL_RETURN_IF_ERROR(files_.CreateDirectories(path_));
  FOOTFALL_RETURN_IF_ERROR(files_.Create(lost_path()).status());
  return files_.SyncDirectory(path_);
}

absl::Status AofDirectory::RetireManifest() {
  FOOTFALL_RETURN_IF_ERROR(files_.Rename(manifest_path(), outdated_path()));
  manifest_.reset();
  spdlog::warn("The log is out of date, so its manifest is now {}", outdated_path().string());
  return files_.SyncDirectory(path_);
}

absl::Status AofDirectory::RetireSingleFile(std::int64_t now_ms) {
  const absl::StatusOr<fs::path> aside = FreeName(single_file_path().native() + ".old", now_ms);
  if (!aside.ok()) return aside.status();
  FOOTFALL_RETURN_IF_ERROR(files_.Rename(single_file_path(), *aside));
  spdlog::warn("Renamed {}, which is out of date, to {}", single_file_path().string(),
               aside->string());
  return files_.SyncDirectory(io::DirectoryOf(path_));
}

// The directory itself stays, as it may be a link or a mount point.
absl::Status AofDirectory::MoveOtherAofAside(std::int64_t now_ms) {
  const absl::StatusOr<Survey> disk = Look();
  if (!disk.ok()) return disk.status();
  const bool has_manifest = disk->has_manifest || disk->has_outdated_manifest;
  if (!has_manifest && (disk->parts.empty() || disk->has_marker)) return absl::OkStatus();

  const absl::StatusOr<fs::path> aside = FreeName(path_ / "old", now_ms);
  if (!aside.ok()) return aside.status();
  if (disk->has_manifest) FOOTFALL_RETURN_IF_ERROR(RetireManifest());
  FOOTFALL_RETURN_IF_ERROR(files_.CreateDirectories(*aside));
  const absl::StatusOr<Names> names = files_.List(path_);
  if (!names.ok()) return names.status();
  // It may list other names, such as that of a single file which Redis took over.
  const aof::Manifest listed = aof::ReadManifest(files_, outdated_path()).value_or(aof::Manifest());
  for (const std::string& name : *names) {
    if (!SequenceOf(name) && !Lists(listed, name)) continue;
    FOOTFALL_RETURN_IF_ERROR(files_.Rename(path_ / name, *aside / name));
  }
  FOOTFALL_RETURN_IF_ERROR(files_.SyncDirectory(path_));
  if (has_manifest) {
    FOOTFALL_RETURN_IF_ERROR(files_.Rename(outdated_path(), *aside / manifest_path().filename()));
  }
  spdlog::warn("Moved an earlier log, which was not loaded, to {}", aside->string());
  return files_.SyncDirectory(*aside);
}

// STEM-SECONDS
absl::StatusOr<fs::path> AofDirectory::FreeName(const fs::path& stem, std::int64_t now_ms) const {
  const absl::StatusOr<Names> taken = files_.List(io::DirectoryOf(stem));
  if (!taken.ok()) return taken.status();
  for (std::int64_t seconds = now_ms / 1000;; ++seconds) {
    fs::path name = fmt::format("{}-{}", stem.native(), seconds);
    if (!Has(*taken, name)) return name;
  }
}

// Of a name such as appendonly.aof.7.incr.aof.
std::optional<std::int64_t> AofDirectory::SequenceOf(std::string_view name) const {
  if (!name.starts_with(prefix_ + ".")) return std::nullopt;
  name.remove_prefix(prefix_.size() + 1);
  for (const std::string_view suffix : {".incr.aof", ".base.aof", ".base.rdb", ".base.rdb.tmp"}) {
    if (name.ends_with(suffix)) return ParseInteger(name.substr(0, name.size() - suffix.size()));
  }
  return std::nullopt;
}

absl::StatusOr<AofDirectory::Survey> AofDirectory::Look() const {
  const absl::StatusOr<Names> outside = files_.List(io::DirectoryOf(path_));
  if (!outside.ok()) return outside.status();
  const absl::StatusOr<Names> inside = Has(*outside, path_) ? files_.List(path_) : Names();
  if (!inside.ok()) return inside.status();

  const bool name_is_taken = prefix_ == path_.filename() || prefix_ == options_().dbfilename;
  Survey disk{.has_manifest = Has(*inside, manifest_path()),
              .has_outdated_manifest = Has(*inside, outdated_path()),
              .has_marker = Has(*inside, marker_path()),
              .is_marked_lost = Has(*inside, lost_path()),
              .has_single_file = !name_is_taken && Has(*outside, single_file_path())};
  for (const std::string& name : *inside) {
    if (const auto sequence = SequenceOf(name)) disk.parts.push_back({name, *sequence});
  }
  return disk;
}

}  // namespace footfall::persistence
