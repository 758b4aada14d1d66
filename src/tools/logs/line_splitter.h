#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <absl/functional/function_ref.h>

#include "base/status.h"

namespace footfall::importer {

inline constexpr std::size_t kMaxLineBytes = 1 << 20;

struct Line {
  std::string_view raw;   // As it was written. Empty if the line is too long.
  std::string_view text;  // The same, without a container's wrapper.
  std::int64_t number;    // From 1.
  bool too_long = false;
  bool has_ending = true;
  bool from_stderr = false;
};

// The line's text lasts only for the call.
using LineHandler = absl::FunctionRef<absl::Status(const Line&)>;

// Splits text at LF, CRLF or CR, in bounded memory. Byte-order marks and NULs at the edges of a
// line are dropped: joining files leaves the first, and truncating an open log the second.
class LineSplitter {
 public:
  // A piece may end anywhere.
  absl::Status Feed(std::string_view piece, LineHandler handle);
  // Hands over a last line that has no ending.
  absl::Status Finish(LineHandler handle);

 private:
  void Hold(std::string_view text);
  absl::Status EndLine(std::string_view end, bool has_ending, LineHandler handle);

  std::string held_;  // The start of a line, from earlier pieces.
  bool too_long_ = false;
  bool after_cr_ = false;
  std::int64_t number_ = 0;
};

}  // namespace footfall::importer
