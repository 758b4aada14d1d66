#include "tools/import/detection.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "tools/import/csv_row.h"
#include "tools/import/timestamp.h"
#include "tools/import/words.h"

namespace footfall::importer {
namespace {

// Looks for a table's header, and keeps the reason why the widest row was not one.
class HeaderSearch {
 public:
  HeaderSearch(Format format, const FieldNames& names)
      : delimiters_(format == Format::kTsv ? "\t" : ",\t;|"), names_(names) {}

  // The delimiter, if the first of `lines` starts the header.
  std::optional<char> Try(std::span<const std::string> lines) {
    for (const char delimiter : delimiters_) {
      CsvRow row(delimiter);
      absl::StatusOr<bool> ended = false;
      for (std::size_t i = 0; i < lines.size() && ended.ok() && !*ended; ++i) {
        ended = row.Feed(lines[i]);
      }
      if (!ended.value_or(false) || row.cells().size() < 2) continue;
      const absl::Status found = Columns::Find(row.cells(), names_).status();
      if (!absl::IsNotFound(found)) return delimiter;
      Remember(row.cells(), found);
    }
    return std::nullopt;
  }

  // OK if no line looked like a row.
  const absl::Status& failure() const { return failure_; }

 private:
  void Remember(std::span<const std::string_view> cells, const absl::Status& reason) {
    const auto width = std::ranges::count_if(cells, [](auto cell) { return !Trim(cell).empty(); });
    if (width <= widest_) return;
    widest_ = width;
    const bool is_data = std::ranges::any_of(cells, [](std::string_view cell) {
      return !absl::IsInvalidArgument(ParseTimestamp(Trim(cell), "").status());
    });
    failure_ = is_data ? Error("no header names the columns of {}; add one, such as \"time,ip\"",
                               ListNames(cells))
                       : reason;
  }

  std::string_view delimiters_;
  const FieldNames& names_;
  std::ptrdiff_t widest_ = 1;
  absl::Status failure_;
};

absl::StatusOr<Detected> Chosen(Format format, const FieldNames& names) {
  if (format == Format::kW3c) return Detected{MakeW3cParser(names)};
  if (format == Format::kJson) return Detected{MakeJsonParser(names)};
  absl::StatusOr<std::unique_ptr<Parser>> parser = MakeCommonLogParser(names);
  if (!parser.ok()) return parser.status();
  return Detected{*std::move(parser)};
}

bool StartsJsonDocument(std::string_view line) {
  return line == "{" || (Take(line, '[') && (line.empty() || Trim(line).starts_with('{')));
}

}  // namespace

absl::StatusOr<Format> ParseFormat(std::string_view name) {
  constexpr std::pair<std::string_view, Format> kFormats[] = {
      {"common", Format::kCommon}, {"combined", Format::kCommon}, {"w3c", Format::kW3c},
      {"json", Format::kJson},     {"jsonl", Format::kJson},      {"csv", Format::kCsv},
      {"tsv", Format::kTsv}};
  for (const auto& [known, format] : kFormats) {
    if (EqualsIgnoringCase(name, known)) return format;
  }
  return Error("unknown --format {}; expected common, combined, w3c, jsonl, csv or tsv",
               Quoted(name));
}

absl::StatusOr<Detected> Detect(std::span<const std::string> lines, Format format,
                                const FieldNames& names) {
  const std::string_view first = lines.empty() ? "" : Trim(lines.front());
  if (first.find('\0') != std::string_view::npos) {
    return Error("the file is binary, or UTF-16 without a byte-order mark; save it as UTF-8");
  }
  const bool is_table = format == Format::kCsv || format == Format::kTsv;
  if (format != Format::kAny && !is_table) return Chosen(format, names);
  if (!is_table && StartsJsonDocument(first)) {
    return Error("the file is one JSON document; write an object a line, as jq -c '.[]' does");
  }

  HeaderSearch search(format, names);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = Trim(lines[i]);
    if (!is_table) {
      if (IsW3cHeader(line)) return Chosen(Format::kW3c, names);
      if (line.starts_with('{') && line.ends_with('}')) return Chosen(Format::kJson, names);
      if (IsCommonLogLine(line)) return Chosen(Format::kCommon, names);
    }
    if (const std::optional<char> delimiter = search.Try(lines.subspan(i))) {
      return Detected{MakeCsvParser(names, *delimiter), i};
    }
  }
  FOOTFALL_RETURN_IF_ERROR(search.failure());
  return Error(
      "{} does not start {}", Quoted(first),
      is_table ? "a table with a header" : "a common, combined or W3C log, JSON Lines, CSV or TSV");
}

}  // namespace footfall::importer
