#include "tools/check/targets.h"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>

#include "formats/aof/frame.h"
#include "formats/aof/manifest.h"
#include "formats/rdb/decoder.h"
#include "formats/rdb/reader.h"

namespace footfall::cli {
namespace {

using Kind = Target::Kind;
using Names = std::vector<std::string>;
using Path = std::filesystem::path;

constexpr std::size_t kSniffedBytes = 4096;

// Redis's unfinished files, and ours.
bool IsDraft(std::string_view name) { return name.starts_with("temp-") || name.ends_with(".tmp"); }

bool IsManifestName(std::string_view name) { return name.ends_with(".manifest") && !IsDraft(name); }

bool IsPartName(std::string_view name) {
  return name.ends_with(".incr.aof") || name.ends_with(".base.aof") || name.ends_with(".base.rdb");
}

bool IsMarkedAsPreamble(std::string_view start) {
  bool is_marked = false;
  const auto on_aux = [&](std::string_view name, std::string_view value) {
    is_marked |= (name == "aof-base" || name == "aof-preamble") && value == "1";
  };
  // The mark is among the first fields, so it does not matter that the rest is missing.
  io::StringSource source(start);
  rdb::Read(source, {.on_aux = on_aux}, [](const rdb::Record&) {
    return absl::OkStatus();
  }).IgnoreError();
  return is_marked;
}

bool StartsLikeManifest(std::string_view text) {
  while (text.starts_with('#') && text.find('\n') != text.npos) {
    text.remove_prefix(text.find('\n') + 1);
  }
  return text.starts_with("file ");
}

// What is not known for a log passes for a snapshot, which a repair never touches.
absl::StatusOr<Kind> KindOfFile(io::FileSystem& files, const Path& path) {
  const auto file = files.OpenForReading(path);
  if (!file.ok()) return file.status();
  rdb::Decoder in(**file);
  const std::string_view start = in.Peek(kSniffedBytes);
  if (!in.ok()) return in.status();

  if (StartsLikeManifest(start)) return Kind::kManifest;
  if (start.starts_with("#TS:") || aof::ParseFrameHeader(start) || IsMarkedAsPreamble(start) ||
      (start.size() > 1 && start[0] == '*' && start[1] >= '1' && start[1] <= '9')) {
    return Kind::kLogFile;
  }
  if (path.extension() == ".manifest") return Kind::kManifest;
  return path.extension() == ".aof" ? Kind::kLogFile : Kind::kSnapshot;
}

std::optional<Path> ManifestThatLists(io::FileSystem& files, const Path& path) {
  for (const std::string& name : files.List(io::DirectoryOf(path)).value_or(Names())) {
    if (!IsManifestName(name)) continue;
    const Path candidate = path.parent_path() / name;
    const std::vector<aof::Part> parts =
        aof::LiveParts(aof::ReadManifest(files, candidate).value_or(aof::Manifest()));
    if (std::ranges::count(parts, path.filename().native(), &aof::Part::name) > 0) return candidate;
  }
  return {};
}

// Empty unless it is a log directory.
std::vector<Target> LogsAmong(const Path& directory, const Names& names) {
  std::vector<Target> logs;
  for (const std::string& name : names) {
    if (IsManifestName(name)) logs.push_back({Kind::kManifest, directory / name});
  }
  if (logs.empty() && std::ranges::any_of(names, IsPartName)) {
    logs.push_back({Kind::kLogWithoutManifest, directory});
  }
  return logs;
}

absl::StatusOr<std::vector<Target>> FindInDirectory(io::FileSystem& files, const Path& directory,
                                                    const Names& names) {
  std::vector<Target> targets = LogsAmong(directory, names);
  if (!targets.empty()) return targets;

  for (const std::string& name : names) {
    const Path path = directory / name;
    if (IsDraft(name)) continue;
    if (const absl::StatusOr<Names> inside = files.List(path); inside.ok()) {
      std::ranges::copy(LogsAmong(path, *inside), std::back_inserter(targets));
    } else if (name == "appendonlydir") {
      return inside.status();
    } else if (path.extension() == ".rdb") {
      targets.push_back({Kind::kSnapshot, path});
    } else if (path.extension() == ".aof") {
      targets.push_back({Kind::kLogFile, path});
    }
  }
  if (targets.empty()) {
    return Error("{} holds no .rdb file, .aof file or manifest", directory.string());
  }
  return targets;
}

}  // namespace

absl::StatusOr<std::vector<Target>> FindTargets(io::FileSystem& files, const Path& path) {
  if (const auto names = files.List(path); names.ok()) return FindInDirectory(files, path, *names);
  if (const auto manifest = ManifestThatLists(files, path)) {
    return std::vector<Target>{{Kind::kManifest, *manifest}};
  }
  const absl::StatusOr<Kind> kind = KindOfFile(files, path);
  if (!kind.ok()) return kind.status();
  return std::vector<Target>{{*kind, path}};
}

Path DataDirectoryOf(const Target& log) {
  const bool is_in_log_directory =
      log.kind == Kind::kManifest || IsPartName(log.path.filename().native());
  // Lexically, because the log directory may be a link to another disk.
  return (io::DirectoryOf(log.path) / (is_in_log_directory ? ".." : ".")).lexically_normal();
}

}  // namespace footfall::cli
