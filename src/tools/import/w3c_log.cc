// The W3C extended log format. "#Fields:" names the columns, and may come again with others. IIS
// puts spaces between values, and CloudFront tabs.
#include <optional>
#include <utility>
#include <vector>

#include "tools/import/parser.h"
#include "tools/import/words.h"

namespace footfall::importer {
namespace {

constexpr std::string_view kFieldsDirective = "#Fields:";

class W3cParser final : public Parser {
 public:
  explicit W3cParser(FieldNames names) : names_(std::move(names)) {}

  absl::StatusOr<Parsed> Parse(std::string_view line, Record& record) override {
    std::string_view trimmed = Trim(line);
    if (TakeWord(trimmed, kFieldsDirective)) return ReadHeader(Trim(trimmed));
    if (trimmed.empty() || trimmed.starts_with('#')) return Parsed::kNothing;
    if (!columns_) return Error("no {} line has named the columns yet", kFieldsDirective);

    Split(trimmed);
    if (row_.size() != width_) {  // A few servers quote values that have spaces.
      row_.clear();
      while (!trimmed.empty()) row_.push_back(TakeLogValue(trimmed));
    }
    if (row_.size() != width_) {
      return Error("{} does not have the {} values that {} names", Quoted(line), width_,
                   kFieldsDirective);
    }
    FOOTFALL_RETURN_IF_ERROR(columns_->Fill(row_, record));
    return Parsed::kRecord;
  }

  std::string_view format_name() const override { return "W3C log"; }
  FieldNames field_names() const override { return columns_ ? columns_->names() : names_; }
  bool writes_utc() const override { return true; }

 private:
  void Split(std::string_view line) {
    const char separator = line.find('\t') == std::string_view::npos ? ' ' : '\t';
    row_.clear();
    while (!line.empty()) row_.push_back(TakeUntil(line, separator));
  }

  absl::StatusOr<Parsed> ReadHeader(std::string_view header) {
    Split(header);
    std::erase(row_, "");
    absl::StatusOr<Columns> columns = Columns::Find(row_, names_);
    if (!columns.ok()) return Fatal(columns.status());
    columns_ = *std::move(columns);
    width_ = row_.size();
    return Parsed::kNothing;
  }

  FieldNames names_;
  std::optional<Columns> columns_;
  std::size_t width_ = 0;
  std::vector<std::string_view> row_;
};

}  // namespace

std::unique_ptr<Parser> MakeW3cParser(const FieldNames& names) {
  return std::make_unique<W3cParser>(names);
}

bool IsW3cHeader(std::string_view line) { return TakeWord(line, kFieldsDirective); }

}  // namespace footfall::importer
