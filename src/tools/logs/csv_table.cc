// CSV and TSV. The header may come again, as it does when files are joined.
#include <algorithm>
#include <optional>
#include <utility>

#include "tools/logs/csv_row.h"
#include "tools/logs/parser.h"
#include "tools/logs/timestamp.h"
#include "tools/logs/words.h"

namespace footfall::importer {
namespace {

// Spreadsheets pad rows with empty cells.
std::size_t FilledWidth(std::span<const std::string_view> cells) {
  std::size_t width = cells.size();
  while (width > 0 && Trim(cells[width - 1]).empty()) --width;
  return width;
}

class CsvParser final : public Parser {
 public:
  CsvParser(const ScanOptions& options, const Schema& schema, char delimiter)
      : schema_(schema),
        date_format_(options.date_format),
        delimiter_(delimiter),
        row_(delimiter) {}

  absl::StatusOr<Parsed> Parse(std::string_view line, Record& record) override {
    if (columns_ && !row_.in_quotes() && IsComment(line)) return Parsed::kNothing;
    const bool starts_row = !row_.in_quotes();
    const absl::StatusOr<bool> ended = row_.Feed(line);
    if (!ended.ok()) return ended.status();
    if (!*ended) {
      if (starts_row) opened_in_whole_row_ = CountCells(line) >= width_;
      return Parsed::kUnfinished;
    }

    const std::span<const std::string_view> cells = row_.cells();
    const std::size_t width = FilledWidth(cells);
    if (width == 0) return Parsed::kNothing;
    if (!columns_ || columns_->IsHeader(cells)) return ReadHeader(cells);
    // An unquoted delimiter has moved the cells, so the visitor's may be another's.
    if (width > width_) return Error("the row has {} cells, and the header {}", width, width_);
    columns_->Fill(cells, record);
    return Parsed::kRecord;
  }

  std::string_view format_name() const override { return delimiter_ == '\t' ? "TSV" : "CSV"; }

  // A cell that really spans lines leaves its first line short, or goes on with text that is no
  // row.
  bool AbandonsRecordAt(std::string_view line) override {
    if (!columns_ || !opened_in_whole_row_ || !IsRow(line)) return false;
    row_.Abandon();
    return true;
  }

  absl::StatusOr<Parsed> ReadHeader(std::span<const std::string_view> cells) {
    absl::StatusOr<Columns> columns = Columns::Find(cells, schema_);
    if (!columns.ok()) return Fatal(columns.status());
    columns_ = *std::move(columns);
    width_ = cells.size();
    return Parsed::kNothing;
  }

 private:
  // A row may start with "#" too: an id can, and so can a spreadsheet's "#N/A".
  bool IsComment(std::string_view line) const {
    return line.starts_with("# ") ||
           (line.starts_with('#') && line.find(delimiter_) == std::string_view::npos);
  }

  std::size_t CountCells(std::string_view line) const {
    return std::ranges::count(line, delimiter_) + 1;
  }

  // Whether the line is as wide as the header, and has a time where one is looked for.
  bool IsRow(std::string_view line) const {
    CsvRow row(delimiter_);
    if (!row.Feed(line).value_or(false) || row.cells().size() != width_) return false;
    Record record(schema_);
    columns_->Fill(row.cells(), record);
    for (std::size_t slot = 0; slot < schema_.size(); ++slot) {
      const bool may_be_time = slot == Slot::kTime || slot == Slot::kDate || slot > Slot::kCookies;
      if (may_be_time && ParseTimestamp(record[slot], date_format_).ok()) return true;
    }
    return false;
  }

  const Schema& schema_;
  const std::string& date_format_;
  char delimiter_;
  CsvRow row_;
  std::optional<Columns> columns_;
  std::size_t width_ = 0;
  bool opened_in_whole_row_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Parser>> MakeCsvParser(const ScanOptions& options,
                                                      const Schema& schema, char delimiter) {
  auto parser = std::make_unique<CsvParser>(options, schema, delimiter);
  if (options.columns.empty()) return parser;
  const std::vector<std::string_view> header(options.columns.begin(), options.columns.end());
  FOOTFALL_RETURN_IF_ERROR(parser->ReadHeader(header).status());
  return parser;
}

}  // namespace footfall::importer
