#include "storage/log_directory.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include <spdlog/spdlog.h>

#include "base/numbers.h"
#include "io/replace_file.h"

namespace footfall::storage {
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

LogDirectory::LogDirectory(io::FileSystem& files, const config::Settings& settings)
    : files_(files),
      path_(fs::path(settings.dir) / settings.appenddirname),
      prefix_(settings.appendfilename) {}

absl::StatusOr<std::optional<LogDirectory::Found>> LogDirectory::Find() {
  const absl::StatusOr<Survey> disk = Look();
  if (!disk.ok()) return disk.status();
  if (disk->has_manifest) {
    absl::StatusOr<aof::Manifest> manifest = aof::ReadManifest(files_, manifest_path());
    if (!manifest.ok()) return manifest.status();
    FOOTFALL_RETURN_IF_ERROR(CheckNothingIsUnlisted(*disk, &*manifest));
    return Found{path_, *std::move(manifest), disk->has_marker};
  }
  if (!disk->has_marker) FOOTFALL_RETURN_IF_ERROR(CheckNothingIsUnlisted(*disk, nullptr));
  if (!disk->has_single_file) return std::nullopt;
  return Found{io::DirectoryOf(path_), {.base = aof::Part{prefix_, 1}}};
}

// A crash in a rewrite may leave a new base, an empty increment or older files, but never changes
// that are newer than the manifest.
absl::Status LogDirectory::CheckNothingIsUnlisted(const Survey& disk,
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

absl::StatusOr<LogDirectory::File> LogDirectory::Adopt(const Found& log,
                                                       std::span<const aof::FileSummary> files) {
  if (log.directory != path_) return nullptr;
  manifest_ = log.manifest;
  replaced_ = std::exchange(manifest_->history, {});
  prepared_ = true;
  if (manifest_->base) last_base_ = manifest_->base->sequence;
  if (manifest_->increments.empty()) return nullptr;
  last_increment_ = manifest_->increments.back().sequence;
  if (log.needs_rewrite) return nullptr;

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
void LogDirectory::MarkForRewrite() const { files_.Create(marker_path()).IgnoreError(); }

absl::Status LogDirectory::Prepare(std::int64_t now_ms) {
  // A log that was not loaded holds other data, which is not ours to overwrite.
  if (!prepared_) {
    const absl::StatusOr<Survey> disk = Look();
    FOOTFALL_RETURN_IF_ERROR(disk.ok() ? SetDirectoryAside(*disk, now_ms) : disk.status());
  }
  FOOTFALL_RETURN_IF_ERROR(files_.CreateDirectories(path_));
  prepared_ = true;
  if (manifest_) return absl::OkStatus();
  FOOTFALL_RETURN_IF_ERROR(files_.SyncDirectory(io::DirectoryOf(path_)));
  FOOTFALL_RETURN_IF_ERROR(files_.Create(marker_path()).status());
  return files_.SyncDirectory(path_);
}

aof::Part LogDirectory::NewPart(std::int64_t& last_sequence, std::string_view suffix) const {
  while (true) {
    ++last_sequence;
    aof::Part part{fmt::format("{}.{}.{}", prefix_, last_sequence, suffix), last_sequence};
    if (!manifest_ || !Lists(*manifest_, part.name)) return part;
  }
}

absl::StatusOr<LogDirectory::File> LogDirectory::Create(const aof::Part& increment) {
  absl::StatusOr<File> file = files_.Create(path_ / increment.name);
  if (!file.ok()) return file;
  FOOTFALL_RETURN_IF_ERROR((*file)->Sync());
  FOOTFALL_RETURN_IF_ERROR(files_.SyncDirectory(path_));
  return file;
}

absl::Status LogDirectory::Publish(const aof::Manifest& manifest) {
  FOOTFALL_RETURN_IF_ERROR(io::ReplaceFile(files_, manifest_path(), [&](io::Sink& sink) {
    return sink.Write(aof::PrintManifest(manifest));
  }));
  if (manifest_) std::ranges::copy(LiveParts(*manifest_), std::back_inserter(replaced_));
  manifest_ = manifest;
  return absl::OkStatus();
}

void LogDirectory::Discard(const aof::Part& part) {
  const absl::StatusOr<aof::Manifest> on_disk = aof::ReadManifest(files_, manifest_path());
  if (on_disk.ok() ? Lists(*on_disk, part.name) : !absl::IsNotFound(on_disk.status())) return;
  files_.Remove(path_ / part.name).IgnoreError();
}

// What cannot be removed only takes room, and is tried again after the next rewrite.
void LogDirectory::RemoveUnlisted(std::int64_t now_ms) {
  Survey disk = Look().value_or(Survey());
  std::ranges::move(std::exchange(replaced_, {}), std::back_inserter(disk.parts));
  for (const aof::Part& part : disk.parts) {
    if (!Lists(*manifest_, part.name)) files_.Remove(path_ / part.name).IgnoreError();
  }
  if (disk.has_marker) files_.Remove(marker_path()).IgnoreError();
  if (disk.has_single_file) MoveAside(single_file_path(), now_ms).IgnoreError();
}

absl::Status LogDirectory::SetAside(std::int64_t now_ms) {
  const absl::StatusOr<Survey> disk = Look();
  if (!disk.ok()) return disk.status();
  // This one first, as the directory hides it.
  if (disk->has_single_file) FOOTFALL_RETURN_IF_ERROR(MoveAside(single_file_path(), now_ms));
  return SetDirectoryAside(*disk, now_ms);
}

absl::Status LogDirectory::SetDirectoryAside(const Survey& disk, std::int64_t now_ms) {
  if (!disk.has_manifest && (disk.parts.empty() || disk.has_marker)) return absl::OkStatus();
  manifest_.reset();
  replaced_.clear();
  prepared_ = false;
  return MoveAside(path_, now_ms);
}

absl::Status LogDirectory::MoveAside(const fs::path& path, std::int64_t now_ms) {
  const absl::StatusOr<Names> taken = files_.List(io::DirectoryOf(path));
  if (!taken.ok()) return taken.status();
  fs::path aside;
  for (std::int64_t stamp = now_ms / 1000; aside.empty() || Has(*taken, aside); ++stamp) {
    aside = fmt::format("{}.old-{}", path.native(), stamp);
  }
  FOOTFALL_RETURN_IF_ERROR(files_.Rename(path, aside));
  spdlog::warn("Renamed the outdated log {} to {}. Delete it once it is not wanted", path.string(),
               aside.string());
  return files_.SyncDirectory(io::DirectoryOf(path));
}

// Of a name such as appendonly.aof.7.incr.aof.
std::optional<std::int64_t> LogDirectory::SequenceOf(std::string_view name) const {
  if (!name.starts_with(prefix_ + ".")) return std::nullopt;
  name.remove_prefix(prefix_.size() + 1);
  for (const std::string_view suffix : {".incr.aof", ".base.aof", ".base.rdb", ".base.rdb.tmp"}) {
    if (name.ends_with(suffix)) return ParseInteger(name.substr(0, name.size() - suffix.size()));
  }
  return std::nullopt;
}

absl::StatusOr<LogDirectory::Survey> LogDirectory::Look() const {
  const absl::StatusOr<Names> outside = files_.List(io::DirectoryOf(path_));
  if (!outside.ok()) return outside.status();
  const absl::StatusOr<Names> inside = Has(*outside, path_) ? files_.List(path_) : Names();
  if (!inside.ok()) return inside.status();

  Survey disk{.has_manifest = Has(*inside, manifest_path()),
              .has_marker = Has(*inside, marker_path()),
              .has_single_file = Has(*outside, single_file_path())};
  for (const std::string& name : *inside) {
    if (const auto sequence = SequenceOf(name)) disk.parts.push_back({name, *sequence});
  }
  return disk;
}

}  // namespace footfall::storage
