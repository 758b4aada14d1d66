#include "formats/aof/repair.h"

#include <algorithm>
#include <span>
#include <string>
#include <utility>

#include "base/check.h"
#include "base/io/replace_file.h"
#include "base/text.h"
#include "formats/aof/entry_parser.h"
#include "formats/aof/frame.h"
#include "formats/rdb/decoder.h"

namespace footfall::aof {
namespace {

using Path = std::filesystem::path;

// Enough for a command's count of arguments and its name.
constexpr std::size_t kCommandStartBytes = 64;

const FileSummary& FileAtFault(const LogScan& scan) {
  const auto torn = std::ranges::find_if(scan.files, &FileSummary::is_torn);
  return torn == scan.files.end() ? scan.files.back() : *torn;
}

bool MustNotBeEmpty(const std::string& name, const Manifest& manifest) {
  return std::ranges::any_of(LiveParts(manifest), [&](const Part& part) {
    return part.name == name && (part.nonempty || part.opening);
  });
}

// The copies of one repair share a suffix, which shows that they belong together.
absl::StatusOr<std::vector<Path>> KeepCopies(io::FileSystem& files,
                                             const std::vector<Path>& originals) {
  const auto names = files.List(io::DirectoryOf(originals.front()));
  if (!names.ok()) return names.status();
  std::string suffix = ".before-repair";
  const auto has_suffix = [&](std::string_view name) { return name.ends_with(suffix); };
  for (int number = 2; std::ranges::any_of(*names, has_suffix); ++number) {
    suffix = fmt::format(".before-repair-{}", number);
  }

  std::vector<Path> copies;
  for (const Path& original : originals) {
    FOOTFALL_RETURN_IF_ERROR(
        CopyFile(files, original, copies.emplace_back(original.native() + suffix)));
  }
  return copies;
}

// Removes from `manifest` the increments that follow the file `name`, and returns them.
std::vector<Part> TakePartsAfter(const std::string& name, Manifest& manifest) {
  std::vector<Part>& increments = manifest.increments;
  const auto found = std::ranges::find(increments, name, &Part::name);
  const auto first = found == increments.end() ? increments.begin() : found + 1;
  std::vector<Part> later(first, increments.end());
  increments.erase(first, increments.end());
  return later;
}

}  // namespace

absl::Status CopyFile(io::FileSystem& files, const Path& from, const Path& to) {
  const auto source = files.OpenForReading(from);
  if (!source.ok()) return source.status();
  return io::ReplaceFile(files, to, [&](io::Sink& sink) {
    std::string buffer(1 << 20, '\0');
    while (true) {
      const absl::StatusOr<std::size_t> count = (*source)->Read(buffer);
      if (count.value_or(0) == 0) return count.status();
      FOOTFALL_RETURN_IF_ERROR(sink.Write({buffer.data(), *count}));
    }
  });
}

absl::StatusOr<Tail> MeasureTail(io::FileSystem& files, const Path& path, std::uint64_t offset) {
  const auto file = files.OpenForReading(path);
  if (!file.ok()) return file.status();
  rdb::Decoder in(**file);
  in.Skip(offset);

  Tail tail{.path = path, .offset = offset};
  EntryParser parser;
  for (std::string_view text; !(text = in.PeekAtLeast(kCommandStartBytes)).empty();) {
    const std::string_view name = parser.CommandName(text);
    if (!name.empty() && !EqualsIgnoringCase(name, "multi") && !EqualsIgnoringCase(name, "exec")) {
      ++tail.commands;
    }
    in.Skip(std::min(text.find('*', 1), text.size()));
  }
  if (!in.ok()) return in.status();
  tail.size_bytes = in.offset() - offset;
  return tail;
}

bool IsRepairable(const LogScan& scan) {
  if (scan.status.ok()) return std::ranges::any_of(scan.files, &FileSummary::is_torn);
  const FileSummary& file = FileAtFault(scan);
  return absl::IsDataLoss(scan.status) && (file.rdb || !file.starts_with_rdb);
}

absl::StatusOr<Repair> RepairLog(io::FileSystem& files, const Path& manifest_path,
                                 const Manifest& manifest, const LogScan& scan) {
  FOOTFALL_CHECK(IsRepairable(scan));
  const FileSummary& faulty = FileAtFault(scan);
  const auto file = files.OpenForAppending(faulty.path);
  if (!file.ok()) return file.status();
  const absl::StatusOr<Tail> cut = MeasureTail(files, faulty.path, faulty.good_bytes);
  if (!cut.ok()) return cut.status();

  // The files after a mere torn tail are blank, and stay.
  Manifest kept = manifest;
  std::vector<Part> later;
  if (!scan.status.ok()) later = TakePartsAfter(faulty.path.filename(), kept);

  Repair repair{.dropped = {*cut}};
  std::vector<Path> changing = {faulty.path};
  for (const Part& part : later) {
    const absl::StatusOr<Tail> all = MeasureTail(files, faulty.path.parent_path() / part.name, 0);
    if (absl::IsNotFound(all.status())) continue;
    if (!all.ok()) return all.status();
    repair.dropped.push_back(*all);
    changing.push_back(all->path);
  }
  if (!later.empty()) changing.push_back(manifest_path);
  auto copies = KeepCopies(files, changing);
  if (!copies.ok()) return copies.status();
  repair.copies = *std::move(copies);

  // The manifest goes first: a cut file before the later ones would pass for a sound log.
  if (!later.empty()) {
    FOOTFALL_RETURN_IF_ERROR(io::ReplaceFile(
        files, manifest_path, [&](io::Sink& sink) { return sink.Write(PrintManifest(kept)); }));
  }
  for (const Tail& dropped : std::span(repair.dropped).subspan(1)) {
    FOOTFALL_RETURN_IF_ERROR(files.Remove(dropped.path));
  }
  FOOTFALL_RETURN_IF_ERROR((*file)->Truncate(faulty.good_bytes));
  if (faulty.good_bytes == 0 && MustNotBeEmpty(faulty.path.filename(), manifest)) {
    FOOTFALL_RETURN_IF_ERROR((*file)->Write(OpeningFrame()));
  }
  FOOTFALL_RETURN_IF_ERROR((*file)->Sync());
  FOOTFALL_RETURN_IF_ERROR((*file)->Close());
  return repair;
}

}  // namespace footfall::aof
