#include "tools/logs/json_document.h"

#include <utility>

namespace footfall::importer {

JsonDocumentSplitter::Kind JsonDocumentSplitter::KindOf(std::string_view start) {
  constexpr std::size_t kReachBytes = 4096;
  constexpr std::string_view kBlanks = " \t\r\n\xef\xbb\xbf";  // With a byte-order mark.
  const Kind undecided = start.size() < kReachBytes ? Kind::kUnknown : Kind::kOther;
  start = start.substr(0, kReachBytes);
  const std::size_t first = start.find_first_not_of(kBlanks);
  if (first == start.npos) return undecided;
  if (start[first] != '[' && start[first] != '{') return Kind::kOther;
  const bool is_array = start[first] == '[';
  const std::size_t second = start.find_first_not_of(is_array ? kBlanks : " \t", first + 1);
  if (second == start.npos) return undecided;
  const std::string_view expected = is_array ? "{]" : "\r\n";
  return expected.find(start[second]) == expected.npos ? Kind::kOther : Kind::kDocument;
}

std::string_view JsonDocumentSplitter::Feed(std::string_view piece) {
  if (kind_ == Kind::kUnknown) {
    piece = start_ += piece;
    kind_ = KindOf(start_);
  }
  if (kind_ != Kind::kDocument) return kind_ == Kind::kOther ? piece : "";
  lines_.clear();
  for (const char c : piece) Take(c);
  return lines_;
}

void JsonDocumentSplitter::Take(char c) {
  const bool is_line_end = c == '\n' || c == '\r';
  if (depth_ == 0 && c != '{') {
    if (c == '[' || c == ']') in_array_ = c == '[';
    // Anything else that is no object is kept, and so makes its line unreadable.
    if (c != '[' && c != ']' && c != ',' && static_cast<signed char>(c) > ' ') lines_ += c;
    return;
  }
  if (!is_line_end) lines_ += c;
  if (std::exchange(after_backslash_, false)) return;
  if (in_string_) {
    after_backslash_ = c == '\\';
    in_string_ = c != '"' && !is_line_end;
  } else if (c == '"') {
    in_string_ = true;
  } else if (c == '{') {
    ++depth_;
  } else if (c == '}' && --depth_ == 0) {
    lines_ += '\n';
  }
}

}  // namespace footfall::importer
