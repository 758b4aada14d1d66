#include "tools/logs/csv_row.h"

#include <algorithm>
#include <utility>

#include "tools/logs/line_splitter.h"
#include "tools/logs/words.h"

namespace footfall::importer {

absl::StatusOr<bool> CsvRow::Feed(std::string_view line) {
  if (in_quotes_) {
    text_ += '\n';
  } else {
    text_.clear();
    cell_ends_.clear();
  }
  if (text_.size() + cell_ends_.size() + line.size() > kMaxLineBytes) {
    in_quotes_ = false;
    return Error("a quote is not closed within 1 MiB");
  }
  do {
    if (!in_quotes_) SkipPadding(line);
    if (in_quotes_ || Take(line, '"')) {
      TakeQuotedText(line);
      if (in_quotes_) return false;
      SkipPadding(line);
      if (!line.empty() && line.front() != delimiter_) {
        return Error("{} follows a closing quote; write a quote inside quotes twice", Quoted(line));
      }
    } else {
      const std::string_view cell = line.substr(0, line.find(delimiter_));
      text_ += cell;
      line.remove_prefix(cell.size());
    }
    cell_ends_.push_back(text_.size());
  } while (Take(line, delimiter_));

  cells_.clear();
  for (std::size_t start = 0; const std::size_t end : cell_ends_) {
    cells_.emplace_back(text_.data() + start, end - start);
    start = end;
  }
  return true;
}

void CsvRow::SkipPadding(std::string_view& line) const {
  while (Take(line, ' ') || (delimiter_ != '\t' && Take(line, '\t'))) continue;
}

void CsvRow::TakeQuotedText(std::string_view& line) {
  while (true) {
    in_quotes_ = line.find('"') == std::string_view::npos;
    text_ += TakeUntil(line, '"');
    if (!Take(line, '"')) return;
    text_ += '"';
  }
}

}  // namespace footfall::importer
