#include "formats/aof/reader.h"

#include <memory>
#include <span>
#include <utility>

namespace footfall::aof {
namespace {

absl::StatusOr<std::unique_ptr<io::Source>> OpenPart(io::FileSystem& files,
                                                     const std::filesystem::path& path) {
  auto file = files.OpenForReading(path);
  if (!absl::IsNotFound(file.status())) return file;
  // To callers, kNotFound means a first start.
  return absl::FailedPreconditionError(
      fmt::format("{}: the manifest names it, but it is missing", path.string()));
}

absl::Status ReadPart(io::FileSystem& files, const ReadOptions& options, Visitor& visitor,
                      FileSummary& summary) {
  const auto file = OpenPart(files, summary.path);
  if (!file.ok()) return file.status();
  return Annotate(ReadLogFile(**file, options, visitor, summary), summary.path.string());
}

// A crash tears only the last write, so data after a tear shows that something else cut the file.
absl::Status CheckNothingFollows(io::FileSystem& files, const FileSummary& torn,
                                 std::span<const Part> later_parts) {
  for (const Part& part : later_parts) {
    const auto file = OpenPart(files, torn.path.parent_path() / part.name);
    if (!file.ok()) return file.status();
    char byte = 0;
    const absl::StatusOr<std::size_t> count = (*file)->Read({&byte, 1});
    if (!count.ok()) return count.status();
    if (*count > 0) {
      return absl::DataLossError(
          fmt::format("{}: damaged at offset {}: it is cut short, but the log goes on in {}",
                      torn.path.string(), torn.good_bytes, part.name));
    }
  }
  return absl::OkStatus();
}

}  // namespace

LogScan ScanLog(io::FileSystem& files, const std::filesystem::path& directory,
                const Manifest& manifest, const ReadOptions& options, Visitor& visitor) {
  const std::vector<Part> parts = LiveParts(manifest);
  LogScan scan;
  for (std::size_t i = 0; i < parts.size() && scan.status.ok(); ++i) {
    FileSummary& summary = scan.files.emplace_back(FileSummary{.path = directory / parts[i].name});
    scan.status = ReadPart(files, options, visitor, summary);
    if (scan.status.ok() && summary.is_torn()) {
      scan.status = CheckNothingFollows(files, summary, std::span(parts).subspan(i + 1));
    }
  }
  return scan;
}

absl::StatusOr<std::vector<FileSummary>> ReadLog(io::FileSystem& files,
                                                 const std::filesystem::path& directory,
                                                 const Manifest& manifest,
                                                 const ReadOptions& options, Visitor& visitor) {
  LogScan scan = ScanLog(files, directory, manifest, options, visitor);
  if (!scan.status.ok()) return scan.status;
  return std::move(scan.files);
}

}  // namespace footfall::aof
