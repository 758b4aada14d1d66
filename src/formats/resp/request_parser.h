// Requests are the same in RESP2 and RESP3, and come in two forms:
//
//   *2\r\n$7\r\nPFCOUNT\r\n$2\r\nuv\r\n     an array of binary-safe strings
//   PFCOUNT uv\r\n                          inline: words with redis-cli's quoting; \r is optional
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace footfall::resp {

// The longest inline request, and the longest line that may declare a length.
inline constexpr std::size_t kMaxLineBytes = std::size_t{64} << 10;

// What an argument is taken to cost beyond its bytes, while it is parsed and its command runs.
inline constexpr std::size_t kArgumentOverheadBytes = 64;

using Arguments = std::span<const std::string_view>;

// Parses one connection's requests in place. A declared length allocates nothing.
class RequestParser {
 public:
  enum class Outcome { kRequest, kIncomplete, kError };

  struct Limits {
    std::size_t argument_bytes;
    bool authenticated = true;  // If not, a request may be only as large as logging in needs.
    std::size_t arguments = SIZE_MAX;
  };

  // `input` starts at a request's first byte. After kIncomplete, call again with the same bytes
  // and more; they may have moved, and are not parsed twice. kError is final.
  Outcome Parse(std::string_view input, Limits limits);

  // After kRequest. The arguments point into the input or the parser and last until the next
  // call. A blank line or an empty array has none.
  Arguments arguments() const { return arguments_; }
  std::size_t request_bytes() const { return request_bytes_; }

  bool is_between_requests() const { return missing_arguments_ == 0 && resume_offset_ == 0; }

  // After kIncomplete: the overhead of the arguments that have arrived.
  std::size_t overhead_bytes() const { return earlier_arguments_.size() * kArgumentOverheadBytes; }

  // Gives back the memory that a request with many arguments left behind, and ends arguments().
  void Trim();

  // After kError: what follows "Protocol error: " in the reply.
  const std::string& error() const { return error_; }

 private:
  struct Extent {
    std::size_t offset;
    std::size_t size;
  };

  Outcome ParseInline(std::string_view input);
  Outcome ParseArguments(std::string_view input, std::size_t offset, std::int64_t missing);
  Outcome Pause(std::string_view input, std::size_t offset, std::int64_t missing);
  Outcome Finish(std::string_view input, std::size_t request_bytes);
  Outcome Fail(std::string error);

  Limits limits_{};
  std::vector<std::string_view> arguments_;
  std::size_t request_bytes_ = 0;
  std::vector<std::string> inline_words_;
  std::string error_;

  // Progress through an incomplete request, as offsets because the input may move.
  std::vector<Extent> earlier_arguments_;
  std::size_t resume_offset_ = 0;
  std::int64_t missing_arguments_ = 0;
};

}  // namespace footfall::resp
