#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"

namespace footfall::importer {

// Splits rows as RFC 4180 does, with any delimiter. It also allows spaces around quotes, and a
// quote inside a cell that does not start with one.
class CsvRow {
 public:
  explicit CsvRow(char delimiter) : delimiter_(delimiter) {}

  // True if the line ends a row, and false if a quoted cell goes on. The line after a failure
  // starts a new row.
  absl::StatusOr<bool> Feed(std::string_view line);

  // Of the row that has just ended.
  std::span<const std::string_view> cells() const { return cells_; }
  bool in_quotes() const { return in_quotes_; }
  // Forgets a row that has not ended.
  void Abandon() { in_quotes_ = false; }

 private:
  void SkipPadding(std::string_view& line) const;
  void TakeQuotedText(std::string_view& line);

  char delimiter_;
  bool in_quotes_ = false;
  std::string text_;  // Of all the cells, without their quotes.
  std::vector<std::size_t> cell_ends_;
  std::vector<std::string_view> cells_;
};

}  // namespace footfall::importer
