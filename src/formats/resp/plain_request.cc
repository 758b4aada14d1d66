#include "formats/resp/plain_request.h"

#include <cstdint>

namespace footfall::resp {
namespace {

constexpr std::size_t kNotPlain = SIZE_MAX / 2;

// Reads `type`, a number and a line end. Every whole line has at least two more bytes after it.
inline std::size_t TakeLength(char type, const char*& at, const char* end) {
  constexpr std::ptrdiff_t kShortestRestBytes = 6;  // $0\r\n\r\n
  if (end - at < kShortestRestBytes || at[0] != type) return kNotPlain;
  std::size_t length = static_cast<unsigned char>(at[1] - '0');
  if (length > 9) return kNotPlain;
  int next = 2;
  for (; at[next] != '\r'; ++next) {
    const std::size_t digit = static_cast<unsigned char>(at[next] - '0');
    if (digit > 9 || length == 0 || next == kShortestRestBytes - 1) return kNotPlain;
    length = length * 10 + digit;
  }
  if (end - at < next + 2) return kNotPlain;
  at += next + 2;
  return length;
}

}  // namespace

PlainRequest ReadPlainRequest(std::string_view input, std::span<std::string_view> room) {
  const char* at = input.data();
  const char* const end = at + input.size();
  const std::size_t count = TakeLength('*', at, end);
  if (count > room.size()) return {};
  for (std::string_view& argument : room.first(count)) {
    const std::size_t size = TakeLength('$', at, end);
    if (size + 2 > static_cast<std::size_t>(end - at)) return {};
    argument = {at, size};
    at += size + 2;
  }
  return {count, static_cast<std::size_t>(at - input.data())};
}

}  // namespace footfall::resp
