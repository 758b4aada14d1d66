#include "formats/resp/request_parser.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/numbers.h"
#include "base/words.h"

namespace footfall::resp {
namespace {

constexpr std::int64_t kMaxArguments = INT32_MAX;
constexpr std::int64_t kMaxArgumentsBeforeAuth = 10;
constexpr std::size_t kMaxArgumentBytesBeforeAuth = 16384;
constexpr std::size_t kKeptArguments = 4096;
constexpr std::size_t kLineEndBytes = 2;

// A type byte, a number and a line end.
struct LengthLine {
  enum State { kValid, kIncomplete, kTooLong, kNotANumber };

  State state;
  std::int64_t length = 0;
  std::size_t size = 0;
};

LengthLine ReadAnyLengthLine(std::string_view text) {
  const std::size_t end = text.substr(0, kMaxLineBytes + 1).find('\r');
  if (end == std::string_view::npos && text.size() > kMaxLineBytes) return {LengthLine::kTooLong};
  if (end == std::string_view::npos || end + 1 == text.size()) return {LengthLine::kIncomplete};
  const std::optional<std::int64_t> length = ParseInteger(text.substr(1, end - 1));
  if (!length) return {LengthLine::kNotANumber};
  return {LengthLine::kValid, *length, end + kLineEndBytes};
}

// Nearly every length has one or two digits.
inline LengthLine ReadLengthLine(std::string_view text) {
  if (text.size() >= 5) {
    const unsigned first = text[1] - '0';
    const unsigned second = text[2] - '0';
    if (first <= 9 && text[2] == '\r') return {LengthLine::kValid, first, 4};
    if (first - 1 <= 8 && second <= 9 && text[3] == '\r') {
      return {LengthLine::kValid, first * 10 + second, 5};
    }
  }
  return ReadAnyLengthLine(text);
}

}  // namespace

RequestParser::Outcome RequestParser::Parse(std::string_view input, Limits limits) {
  limits_ = limits;
  arguments_.clear();
  if (missing_arguments_ > 0) return ParseArguments(input, resume_offset_, missing_arguments_);
  if (input.empty()) return Outcome::kIncomplete;
  if (input[0] != '*') return ParseInline(input);

  const LengthLine count = ReadLengthLine(input);
  if (count.state == LengthLine::kIncomplete) return Outcome::kIncomplete;
  if (count.state == LengthLine::kTooLong) return Fail("too big mbulk count string");
  if (count.state == LengthLine::kNotANumber || count.length > kMaxArguments) {
    return Fail("invalid multibulk length");
  }
  if (!limits_.authenticated && count.length > kMaxArgumentsBeforeAuth) {
    return Fail("unauthenticated multibulk length");
  }
  if (std::cmp_greater(count.length, limits_.arguments)) {
    return Fail("invalid multibulk length: the limit is " + std::to_string(limits_.arguments));
  }
  return ParseArguments(input, count.size, count.length);
}

void RequestParser::Trim() {
  arguments_.clear();
  inline_words_.clear();
  if (arguments_.capacity() > kKeptArguments) arguments_.shrink_to_fit();
  if (inline_words_.capacity() > kKeptArguments) inline_words_.shrink_to_fit();
}

RequestParser::Outcome RequestParser::ParseInline(std::string_view input) {
  const std::size_t end = input.substr(0, kMaxLineBytes + 1).find('\n', resume_offset_);
  if (end == std::string_view::npos) {
    if (input.size() > kMaxLineBytes) return Fail("too big inline request");
    return Pause(input, input.size(), 0);
  }
  auto words = SplitWords(input.substr(0, end));
  if (!words) return Fail("unbalanced quotes in request");
  inline_words_ = *std::move(words);
  arguments_.assign(inline_words_.begin(), inline_words_.end());
  return Finish(input, end + 1);
}

RequestParser::Outcome RequestParser::ParseArguments(std::string_view input, std::size_t offset,
                                                     std::int64_t missing) {
  for (; missing > 0; --missing) {
    const std::string_view rest(input.data() + offset, input.size() - offset);
    if (rest.empty()) return Pause(input, offset, missing);
    if (rest[0] != '$') return Fail(std::string("expected '$', got '") + rest[0] + "'");

    const LengthLine line = ReadLengthLine(rest);
    if (line.state == LengthLine::kIncomplete) return Pause(input, offset, missing);
    if (line.state == LengthLine::kTooLong) return Fail("too big bulk count string");
    const auto size = static_cast<std::size_t>(line.length);  // Negative becomes too large.
    if (line.state == LengthLine::kNotANumber || size > limits_.argument_bytes) {
      return Fail("invalid bulk length");
    }
    if (!limits_.authenticated && size > kMaxArgumentBytesBeforeAuth) {
      return Fail("unauthenticated bulk length");
    }

    // Like Redis, skip the line end unread.
    const std::size_t whole_size = line.size + size + kLineEndBytes;
    if (rest.size() < whole_size) return Pause(input, offset, missing);
    arguments_.emplace_back(rest.data() + line.size, size);
    offset += whole_size;
  }
  return Finish(input, offset);
}

RequestParser::Outcome RequestParser::Pause(std::string_view input, std::size_t offset,
                                            std::int64_t missing) {
  for (const std::string_view argument : arguments_) {
    earlier_arguments_.push_back(
        {static_cast<std::size_t>(argument.data() - input.data()), argument.size()});
  }
  resume_offset_ = offset;
  missing_arguments_ = missing;
  return Outcome::kIncomplete;
}

RequestParser::Outcome RequestParser::Finish(std::string_view input, std::size_t request_bytes) {
  if (!earlier_arguments_.empty()) {
    arguments_.insert(arguments_.begin(), earlier_arguments_.size(), {});
    std::ranges::transform(earlier_arguments_, arguments_.begin(),
                           [&](Extent extent) { return input.substr(extent.offset, extent.size); });
    earlier_arguments_.clear();
    if (earlier_arguments_.capacity() > kKeptArguments) earlier_arguments_.shrink_to_fit();
  }
  request_bytes_ = request_bytes;
  resume_offset_ = 0;
  missing_arguments_ = 0;
  return Outcome::kRequest;
}

RequestParser::Outcome RequestParser::Fail(std::string error) {
  error_ = std::move(error);
  return Outcome::kError;
}

}  // namespace footfall::resp
