#include "tools/logs/detection.h"

#include <algorithm>
#include <utility>

#include "tools/logs/csv_row.h"
#include "tools/logs/timestamp.h"
#include "tools/logs/words.h"

namespace footfall::importer {
namespace {

absl::StatusOr<Detected> DetectedAs(absl::StatusOr<std::unique_ptr<Parser>> parser,
                                    std::size_t title_lines = 0) {
  if (!parser.ok()) return parser.status();
  return Detected{*std::move(parser), title_lines};
}

bool WantsTable(const ScanOptions& options) {
  return options.format == Format::kCsv || options.format == Format::kTsv ||
         !options.columns.empty();
}

Format FormatOfLine(std::string_view line) {
  if (IsW3cHeader(line)) return Format::kW3c;
  if (line.starts_with('{') && line.ends_with('}')) return Format::kJson;
  return TextLogFormatOf(line);
}

}  // namespace

absl::StatusOr<Detected> Detector::Try(std::string_view line) {
  if (lines_.empty() && line.find('\0') != std::string_view::npos) {
    return Error("the file is binary, or UTF-16 without a byte-order mark; save it as UTF-8");
  }
  lines_.emplace_back(line);
  if (!options_.log_format.empty()) {
    return DetectedAs(MakeTextLogParser(options_.log_format, schema_));
  }
  if (!WantsTable(options_)) {
    const bool is_given = options_.format != Format::kAny;
    const Format format = is_given ? options_.format : FormatOfLine(Trim(line));
    if (format != Format::kAny) return Choose(format);
  }
  // A name in quotes may span a few lines.
  constexpr std::size_t kMaxHeaderLines = 10;
  for (std::size_t i = lines_.size() - std::min(lines_.size(), kMaxHeaderLines); i < lines_.size();
       ++i) {
    absl::StatusOr<Detected> table = TryTable(i);
    if (!table.ok() || table->parser) return table;
  }
  return Detected{};
}

absl::StatusOr<Detected> Detector::Choose(Format format) const {
  if (format == Format::kW3c) return Detected{MakeW3cParser(options_, schema_)};
  if (format == Format::kJson) return Detected{MakeJsonParser(schema_)};
  return DetectedAs(MakeTextLogParser(format, schema_));
}

// Of a row from the line `first` to the latest.
absl::StatusOr<Detected> Detector::TryTable(std::size_t first) {
  for (const char delimiter : std::string_view(options_.format == Format::kTsv ? "\t" : ",\t;|")) {
    CsvRow row(delimiter);
    absl::StatusOr<bool> ended = false;
    std::size_t next = first;
    while (next < lines_.size() && ended.ok() && !*ended) ended = row.Feed(lines_[next++]);
    if (next < lines_.size() || !ended.value_or(false) || !StartsTable(row.cells())) continue;
    // With no header, the lines before are rows that cannot be read.
    return DetectedAs(MakeCsvParser(options_, schema_, delimiter),
                      options_.columns.empty() ? first : 0);
  }
  return Detected{};
}

bool Detector::StartsTable(std::span<const std::string_view> cells) {
  if (cells.size() < 2) return false;
  if (!options_.columns.empty()) return cells.size() == options_.columns.size();
  const absl::Status found = Columns::Find(cells, schema_).status();
  if (!absl::IsNotFound(found)) return true;

  const auto width = std::ranges::count_if(cells, [](auto cell) { return !Trim(cell).empty(); });
  const bool is_data = std::ranges::any_of(cells, [](std::string_view cell) {
    return !absl::IsInvalidArgument(ParseTimestamp(Trim(cell), "").status());
  });
  // A log's line is cut at the commas and semicolons of its user agent, into nothing like names.
  const bool is_names = std::ranges::none_of(cells, [](std::string_view cell) {
    constexpr std::ptrdiff_t kMaxDigits = 5;
    return cell.find('"') != cell.npos || std::ranges::count_if(cell, IsDigit) > kMaxDigits;
  });
  if (width > widest_ && (is_data || is_names)) {
    widest_ = width;
    not_a_header_ = is_data ? Error("no header names the columns of {}; name them with --columns",
                                    ListNames(cells))
                            : found;
  }
  return false;
}

absl::Status Detector::Failure() const {
  FOOTFALL_RETURN_IF_ERROR(not_a_header_);
  const std::string first = Quoted(lines_.empty() ? "" : Trim(lines_.front()), 300);
  if (!options_.columns.empty()) {
    return Error("{} does not have the {} cells of --columns", first, options_.columns.size());
  }
  if (WantsTable(options_)) return Error("{} does not start a table with a header", first);
  return Error(
      "the format is not recognised, and the first line is {}; give the server's log_format or "
      "LogFormat line to --log-format",
      first);
}

}  // namespace footfall::importer
