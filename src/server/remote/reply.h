// Another server's replies, in RESP2.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/status.h"
#include "formats/resp/buffer.h"
#include "formats/resp/reader.h"

namespace footfall::remote {

struct Reply {
  // The text after `name` in an array of names and values. Empty if there is none.
  std::string_view Field(std::string_view name) const;

  bool is_error = false;
  std::string text;  // Empty for nil. That of an error is safe to print.
  std::vector<Reply> elements;
};

// These accept untrusted bytes, and consume what they have read. The result is empty if more input
// is needed, and every failure is kUnavailable.

// Without its LF or CRLF. It passes over the blank lines that keep a link alive.
absl::StatusOr<std::optional<std::string>> TakeLine(resp::Buffer& input);

// Reads one reply, however its bytes are split.
class ReplyParser {
 public:
  explicit ReplyParser(std::int64_t max_mebibytes) : max_mebibytes_(max_mebibytes) {}

  absl::StatusOr<std::optional<Reply>> Take(resp::Buffer& input);

 private:
  struct OpenArray {
    void Add(Reply member) {
      reply.elements.push_back(std::move(member));
      --missing;
    }

    Reply reply;
    std::int64_t missing;
  };

  // An array with members is not a value until its last one has come.
  absl::StatusOr<std::optional<Reply>> TakeValue(resp::Buffer& input);
  absl::StatusOr<std::optional<Reply>> TakeString(resp::Buffer& input, std::int64_t size);

  std::int64_t max_mebibytes_;
  std::int64_t bytes_left_ = max_mebibytes_ << 20;
  std::vector<OpenArray> arrays_;
  std::optional<std::int64_t> string_size_;  // Of one whose header has been read.
};

}  // namespace footfall::remote
