#include "tools/export/table.h"

#include <iterator>

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "tools/export/output.h"

namespace footfall::exporter {
namespace {

// Readers refuse a file that is not UTF-8. Escapes keep apart the names that U+FFFD would not.
std::string AsText(std::string_view bytes) {
  const bool is_text = bytes.find('\0') == std::string_view::npos && JsonString(bytes);
  return is_text ? std::string(bytes) : absl::CHexEscape({bytes.data(), bytes.size()});
}

// Always in quotes, since readers guess the dialect from the first rows. Visitors choose the names
// of pages, and a spreadsheet would run one that starts like a formula.
std::string CsvString(const std::string& text) {
  const bool is_like_formula = text.find_first_of("=+-@\t\r\n") == 0;
  return fmt::format("\"{}{}\"", is_like_formula ? "'" : "",
                     absl::StrReplaceAll(text, {{"\"", "\"\""}}));
}

class LineBuilder {
 public:
  explicit LineBuilder(Format format) : is_csv_(format == Format::kCsv) {}

  // Any bytes.
  void AddName(std::string_view column, std::optional<std::string_view> name) {
    if (!name) return Add(column, std::nullopt);
    const std::string text = AsText(*name);
    Add(column, is_csv_ ? CsvString(text) : JsonString(text));
  }
  // A label or a status, which CSV need not quote.
  void AddWord(std::string_view column, std::string_view word) {
    Add(column, is_csv_ ? std::string(word) : JsonString(word));
  }
  template <typename Number>
  void AddNumber(std::string_view column, std::optional<Number> number) {
    Add(column, number ? std::optional(std::to_string(*number)) : std::nullopt);
  }

  std::string Finish() const { return is_csv_ ? fields_ + '\n' : '{' + fields_ + "}\n"; }

 private:
  void Add(std::string_view column, const std::optional<std::string>& field) {
    if (!fields_.empty()) fields_ += ',';
    if (!is_csv_) fmt::format_to(std::back_inserter(fields_), "\"{}\":", column);
    fields_ += field.value_or(is_csv_ ? "" : "null");
  }

  const bool is_csv_;
  std::string fields_;
};

}  // namespace

std::string Table::Header() const {
  if (format != Format::kCsv) return "";
  return fmt::format("series,period,{}visitors,low,high,views,status,exact\n",
                     has_values ? "value," : "");
}

std::string Table::Line(const Row& row) const {
  const auto [count, bounds, is_exact] = row.visitors.value_or(fine::Cardinality());
  const auto if_known = [&](std::uint64_t number) {
    return row.visitors ? std::optional(number) : std::nullopt;
  };
  LineBuilder line(format);
  line.AddName("series", row.series);
  line.AddWord("period", row.period);
  if (has_values) line.AddName("value", row.value);
  line.AddNumber("visitors", if_known(count));
  line.AddNumber("low", if_known(bounds.low));
  line.AddNumber("high", row.status == "ok" ? if_known(bounds.high) : std::nullopt);
  line.AddNumber("views", row.views);
  line.AddWord("status", row.status);
  line.AddNumber("exact", if_known(is_exact ? 1 : 0));
  return line.Finish();
}

}  // namespace footfall::exporter
