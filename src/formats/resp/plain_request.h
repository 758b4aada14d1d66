// A quick reader for the requests that nearly all clients send. It keeps no state, so it can read
// ahead. RequestParser reads the same bytes in the same way, and all the others.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace footfall::resp {

struct PlainRequest {
  std::size_t argument_count = 0;
  std::size_t bytes = 0;
};

namespace plain_request {

inline constexpr std::size_t kNotPlain = SIZE_MAX / 2;

// Reads `type`, a number and a line end. Every whole line has at least two more bytes after it.
inline std::size_t TakeLength(char type, const char*& at, const char* end) {
  constexpr std::ptrdiff_t kShortestRestBytes = 6;  // $0\r\n\r\n
  if (end - at < kShortestRestBytes || at[0] != type) return kNotPlain;
  const auto digit_at = [&](int i) -> std::size_t {
    return static_cast<unsigned char>(at[i] - '0');
  };
  std::size_t length = digit_at(1);
  if (length > 9) return kNotPlain;
  // Nearly every length has one or two digits.
  if (at[2] == '\r') {
    at += 4;
    return length;
  }
  if (length == 0 || digit_at(2) > 9) return kNotPlain;
  length = length * 10 + digit_at(2);
  if (at[3] == '\r') {
    at += 5;
    return length;
  }
  int next = 3;
  for (; at[next] != '\r'; ++next) {
    if (digit_at(next) > 9 || next == kShortestRestBytes - 1) return kNotPlain;
    length = length * 10 + digit_at(next);
  }
  if (end - at < next + 2) return kNotPlain;
  at += next + 2;
  return length;
}

}  // namespace plain_request

// Reads a whole array whose count and lengths have at most four digits, and whose arguments fit in
// `room`. Anything else, be it valid or not, has no arguments.
inline PlainRequest ReadPlainRequest(std::string_view input, std::span<std::string_view> room) {
  const char* at = input.data();
  const char* const end = at + input.size();
  const std::size_t count = plain_request::TakeLength('*', at, end);
  if (count > room.size()) return {};
  for (std::string_view& argument : room.first(count)) {
    const std::size_t size = plain_request::TakeLength('$', at, end);
    if (size + 2 > static_cast<std::size_t>(end - at)) return {};
    argument = {at, size};
    at += size + 2;
  }
  return {count, static_cast<std::size_t>(at - input.data())};
}

}  // namespace footfall::resp
