#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/io/stream.h"
#include "base/status.h"

namespace footfall::importer {

inline constexpr std::size_t kMaxLineBytes = 1 << 20;

struct Line {
  std::string_view text;  // Empty if the line is too long.
  std::int64_t number;    // From 1.
  bool too_long;
};

// Splits text at LF, CRLF or CR, in bounded memory. Byte-order marks and NULs at the start of a
// line are dropped: joining files leaves the first, and truncating an open log the second.
class LineReader {
 public:
  explicit LineReader(io::Source& source) : source_(source) {}

  // The text lasts until the next call. Empty at the end, and after a failure.
  std::optional<Line> Next();
  const absl::Status& status() const { return status_; }

 private:
  std::size_t FindLineEnd();
  Line TakeLine(std::size_t line_end);
  void Refill();

  io::Source& source_;
  absl::Status status_;
  bool ended_ = false;

  std::string buffer_;
  std::size_t begin_ = 0;  // The unread text is from here to `end_`.
  std::size_t end_ = 0;
  // No LF, or no CR, lies between `begin_` and these, so no byte is searched twice for either.
  std::size_t next_lf_ = 0;
  std::size_t next_cr_ = 0;

  std::int64_t number_ = 0;
  bool after_cr_ = false;
  bool dropped_start_ = false;  // Of the line being read, because it is too long.
};

}  // namespace footfall::importer
