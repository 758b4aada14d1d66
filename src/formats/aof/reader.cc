#include "formats/aof/reader.h"

#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "formats/aof/frame.h"
#include "formats/rdb/decoder.h"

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

// The server may have appended to it again before it noticed.
bool HasBeenEmptied(const Part& part, const FileSummary& file) {
  return (part.nonempty && file.good_bytes == 0) || (part.opening && !file.has_opening_frame);
}

// A crash tears only the last write, so data after a tear shows that something else cut the file.
absl::Status CheckNothingFollows(io::FileSystem& files, const FileSummary& torn,
                                 std::span<const Part> later_parts) {
  for (const Part& part : later_parts) {
    const auto file = OpenPart(files, torn.path.parent_path() / part.name);
    if (!file.ok()) return file.status();
    const absl::StatusOr<bool> is_blank = IsBlank(**file);
    if (!is_blank.ok()) return is_blank.status();
    if (!*is_blank) {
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
    if (scan.status.ok() && HasBeenEmptied(parts[i], summary)) {
      summary.good_bytes = 0;
      scan.status = absl::DataLossError(
          fmt::format("{}: damaged at offset 0: the file has been emptied", summary.path.string()));
    }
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

absl::StatusOr<bool> IsBlank(io::Source& file) {
  rdb::Decoder in(file);
  const std::string_view start = in.Peek(kFrameHeaderBytes + 1);
  if (!in.ok()) return in.status();
  return start.size() <= kFrameHeaderBytes &&
         OpeningFrame().starts_with(start.substr(0, start.find_last_not_of('\0') + 1));
}

}  // namespace footfall::aof
