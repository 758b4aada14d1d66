#include "data/persistence/aof_directory.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include <spdlog/spdlog.h>

#include "base/io/replace_file.h"
#include "base/numbers.h"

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

bool IsEmptyFile(io::FileSystem& files, const fs::path& path) {
  const auto file = files.OpenForReading(path);
  char byte = 0;
  return file.ok() && (*file)->Read({&byte, 1}).value_or(1) == 0;
}

}  // namespace

AofDirectory::AofDirectory(io::FileSystem& files, const CurrentOptions& options)
    : files_(files),
      options_(options),
      path_(fs::path(options().dir) / options().appenddirname),
      prefix_(options().appendfilename) {}

absl::StatusOr<std::optional<AofDirectory::Found>> AofDirectory::Find() {
  const absl::StatusOr<Survey> disk = Look();
  if (!disk.ok()) return disk.status();
  if (disk->has_manifest) {
    absl::StatusOr<aof::Manifest> manifest = aof::ReadManifest(files_, manifest_path());
    if (!manifest.ok()) return manifest.status();
    FOOTFALL_RETURN_IF_ERROR(CheckNothingIsUnlisted(*disk, &*manifest));
    return Found{path_, *std::move(manifest), disk->has_marker};
  }
  if (!disk->has_marker && !disk->has_outdated_manifest) {
    FOOTFALL_RETURN_IF_ERROR(CheckNothingIsUnlisted(*disk, nullptr));
  }
  if (!disk->has_single_file) return std::nullopt;
  return Found{io::DirectoryOf(path_), {.base = aof::Part{prefix_, 1}}};
}

// A crash in a rewrite may leave a new base, an empty increment or older files, but never changes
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
    if (IsEmptyFile(files_, path_ / part.name)) continue;
    return absl::DataLossError(fmt::format(
        "{} {} {}. Restore the manifest, or move the file away to start without it",
        manifest_path().string(),
        manifest == nullptr ? "is missing, but there is" : "does not list the newer file",
        (path_ / part.name).string()));
  }
  return absl::OkStatus();
}

absl::StatusOr<AofDirectory::File> AofDirectory::Adopt(const Found& found,
                                                       std::span<const aof::FileSummary> files) {
  if (found.directory != path_) return nullptr;
  manifest_ = found.manifest;
  replaced_ = std::exchange(manifest_->history, {});
  TakeOwnership();
  if (manifest_->base) last_base_ = manifest_->base->sequence;
  if (manifest_->increments.empty()) return nullptr;
  last_increment_ = manifest_->increments.back().sequence;
  if (found.needs_rewrite) return nullptr;

  // What a killed process wrote may not be on disk yet, and later writes will build on it.
  File last;
  for (const aof::FileSummary& file : files) {
    const bool torn = file.good_bytes < file.size_bytes;
    if (!torn && manifest_->base && file.path.filename() == manifest_->base->name) continue;
    absl::StatusOr<File> opened = files_.OpenForAppending(file.path);
    if (!opened.ok()) return opened.status();
    last = *std::move(opened);
    if (torn) FOOTFALL_RETURN_IF_ERROR(last->Truncate(file.good_bytes));
    if (!last->Sync().ok()) {
      MarkForRewrite();
      return nullptr;
    }
  }
  FOOTFALL_RETURN_IF_ERROR(files_.SyncDirectory(path_));
  return last;
}

// It need not be durable: a power loss ends the doubt.
void AofDirectory::MarkForRewrite() const { files_.Create(marker_path()).IgnoreError(); }

absl::Status AofDirectory::Prepare(std::int64_t now_ms) {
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

absl::StatusOr<AofDirectory::File> AofDirectory::Create(const aof::Part& increment) {
  absl::StatusOr<File> file = files_.Create(path_ / increment.name);
  if (!file.ok()) return file;
  FOOTFALL_RETURN_IF_ERROR((*file)->Sync());
  FOOTFALL_RETURN_IF_ERROR(files_.SyncDirectory(path_));
  return file;
}

absl::Status AofDirectory::Publish(const aof::Manifest& manifest) {
  FOOTFALL_RETURN_IF_ERROR(io::ReplaceFile(files_, manifest_path(), [&](io::Sink& sink) {
    return sink.Write(aof::PrintManifest(manifest));
  }));
  if (manifest_) std::ranges::copy(LiveParts(*manifest_), std::back_inserter(replaced_));
  manifest_ = manifest;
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
  if (disk.has_single_file) RetireSingleFile(now_ms).IgnoreError();
}

absl::Status AofDirectory::YieldToSnapshot(std::uint64_t changes, std::int64_t now_ms) {
  if (changes == current_at_) return absl::OkStatus();
  const absl::StatusOr<Survey> disk = Look();
  if (!disk.ok()) return disk.status();
  // This one first, as the manifest hides it.
  if (disk->has_single_file) FOOTFALL_RETURN_IF_ERROR(RetireSingleFile(now_ms));
  return disk->has_manifest ? RetireManifest() : absl::OkStatus();
}

// The lock is for footfall check --repair, which may not know the data directory of a linked one.
void AofDirectory::TakeOwnership() {
  if (std::exchange(owned_, true)) return;
  if (auto lock = files_.LockDirectory(path_); lock.ok()) lock_ = *std::move(lock);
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
              .has_single_file = !name_is_taken && Has(*outside, single_file_path())};
  for (const std::string& name : *inside) {
    if (const auto sequence = SequenceOf(name)) disk.parts.push_back({name, *sequence});
  }
  return disk;
}

}  // namespace footfall::persistence
