#include "tools/logs/line_splitter.h"

#include <algorithm>
#include <utility>

#include "tools/logs/words.h"

namespace footfall::importer {

[[gnu::flatten]] absl::Status LineSplitter::Feed(std::string_view piece, LineHandler handle) {
  // Each is looked for again only once it is passed, so that no byte is searched twice for either.
  std::size_t next_lf = piece.find('\n');
  std::size_t next_cr = piece.find('\r');
  for (std::size_t begin = 0; begin < piece.size();) {
    if (std::exchange(after_cr_, false) && piece[begin] == '\n') ++begin;
    while (held_.empty() && begin < piece.size() && piece[begin] == '\0') ++begin;
    if (next_lf < begin) next_lf = piece.find('\n', begin);
    if (next_cr < begin) next_cr = piece.find('\r', begin);
    const std::size_t end = std::min(next_lf, next_cr);
    if (end == std::string_view::npos) {
      Hold(piece.substr(begin));
      break;
    }
    after_cr_ = end == next_cr;
    FOOTFALL_RETURN_IF_ERROR(EndLine(piece.substr(begin, end - begin), true, handle));
    begin = end + 1;
  }
  return absl::OkStatus();
}

absl::Status LineSplitter::Finish(LineHandler handle) {
  return held_.empty() && !too_long_ ? absl::OkStatus() : EndLine("", false, handle);
}

void LineSplitter::Hold(std::string_view text) {
  too_long_ |= held_.size() + text.size() > kMaxLineBytes;
  if (!too_long_) held_ += text;
}

absl::Status LineSplitter::EndLine(std::string_view end, bool has_ending, LineHandler handle) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::string_view text = end;
  if (!held_.empty() || end.size() > kMaxLineBytes) {
    Hold(end);
    text = held_;
  }
  if (too_long_) text = "";
  while (TakeWord(text, kByteOrderMark)) continue;
  while (text.ends_with('\0')) text.remove_suffix(1);
  absl::Status status =
      handle({text, text, ++number_, std::exchange(too_long_, false), has_ending});
  held_.clear();
  return status;
}

}  // namespace footfall::importer
