#include "tools/import/line_reader.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace footfall::importer {

std::optional<Line> LineReader::Next() {
  while (status_.ok()) {
    if (begin_ < end_ && std::exchange(after_cr_, false) && buffer_[begin_] == '\n') ++begin_;
    while (begin_ < end_ && buffer_[begin_] == '\0') ++begin_;
    if (const std::size_t line_end = FindLineEnd(); line_end < end_) return TakeLine(line_end);
    if (ended_ && (begin_ < end_ || dropped_start_)) return TakeLine(end_);
    if (ended_) break;
    Refill();
  }
  return std::nullopt;
}

std::size_t LineReader::FindLineEnd() {
  const std::string_view text(buffer_.data(), end_);
  const auto advance = [&](std::size_t& next, char wanted) {
    next = std::min(text.find(wanted, std::max(next, begin_)), end_);
    return next;
  };
  return std::min(advance(next_lf_, '\n'), advance(next_cr_, '\r'));
}

Line LineReader::TakeLine(std::size_t line_end) {
  constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";
  std::string_view text(buffer_.data() + begin_, line_end - begin_);
  after_cr_ = line_end < end_ && buffer_[line_end] == '\r';
  begin_ = std::min(line_end + 1, end_);
  if (std::exchange(dropped_start_, false) || text.size() > kMaxLineBytes) {
    return {.number = ++number_, .too_long = true};
  }
  while (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return {.text = text, .number = ++number_};
}

void LineReader::Refill() {
  constexpr std::size_t kReadBytes = 128 << 10;  // It stays in the CPU's cache while it is parsed.
  if (end_ - begin_ > kMaxLineBytes) {
    dropped_start_ = true;
    begin_ = end_;
  }
  end_ -= begin_;
  if (begin_ > 0) std::memmove(buffer_.data(), buffer_.data() + begin_, end_);
  begin_ = 0;
  next_lf_ = next_cr_ = end_;

  if (buffer_.size() < end_ + kReadBytes) buffer_.resize(end_ + kReadBytes);
  const absl::StatusOr<std::size_t> count = source_.Read({buffer_.data() + end_, kReadBytes});
  status_ = count.status();
  end_ += count.value_or(0);
  ended_ = count.value_or(0) == 0;
}

}  // namespace footfall::importer
