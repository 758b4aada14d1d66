// CSV and TSV. The header may come again, as it does when files are joined.
#include <algorithm>
#include <optional>
#include <utility>

#include "tools/import/csv_row.h"
#include "tools/import/parser.h"
#include "tools/import/words.h"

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
  CsvParser(FieldNames names, char delimiter)
      : names_(std::move(names)), delimiter_(delimiter), row_(delimiter) {}

  absl::StatusOr<Parsed> Parse(std::string_view line, Record& record) override {
    if (columns_ && !row_.in_quotes() && IsComment(line)) return Parsed::kNothing;
    const absl::StatusOr<bool> ended = row_.Feed(line);
    if (!ended.ok()) return ended.status();
    if (!*ended) return Parsed::kUnfinished;

    const std::span<const std::string_view> cells = row_.cells();
    const std::size_t width = FilledWidth(cells);
    if (width == 0) return Parsed::kNothing;
    if (!columns_ || columns_->IsHeader(cells)) return ReadHeader(cells);
    // An unquoted delimiter has moved the cells, so the visitor's may be another's.
    if (width > width_) return Error("the row has {} cells, and the header {}", width, width_);
    FOOTFALL_RETURN_IF_ERROR(columns_->Fill(cells, record));
    return Parsed::kRecord;
  }

  std::string_view format_name() const override { return delimiter_ == '\t' ? "TSV" : "CSV"; }
  FieldNames field_names() const override { return columns_ ? columns_->names() : names_; }
  bool writes_utc() const override { return columns_ && columns_->in_utc(); }

 private:
  // A row may start with "#" too: an id can, and so can a spreadsheet's "#N/A".
  bool IsComment(std::string_view line) const {
    return line.starts_with("# ") ||
           (line.starts_with('#') && line.find(delimiter_) == std::string_view::npos);
  }

  absl::StatusOr<Parsed> ReadHeader(std::span<const std::string_view> cells) {
    absl::StatusOr<Columns> columns = Columns::Find(cells, names_);
    if (!columns.ok()) return Fatal(columns.status());
    columns_ = *std::move(columns);
    width_ = cells.size();
    return Parsed::kNothing;
  }

  FieldNames names_;
  char delimiter_;
  CsvRow row_;
  std::optional<Columns> columns_;
  std::size_t width_ = 0;
};

}  // namespace

std::unique_ptr<Parser> MakeCsvParser(const FieldNames& names, char delimiter) {
  return std::make_unique<CsvParser>(names, delimiter);
}

}  // namespace footfall::importer
