#include "formats/resp/writer.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "formats/resp/reader.h"

namespace footfall::resp {
namespace {

constexpr std::size_t kMaxDigits = 20;
constexpr std::size_t kMaxHeaderBytes = 1 + kMaxDigits + kLineEnd.size();

// These two return the end of what they wrote.

inline char* PutLineEnd(char* at) {
  std::memcpy(at, kLineEnd.data(), kLineEnd.size());
  return at + kLineEnd.size();
}

inline char* PutHeader(char* at, char type, std::int64_t number) {
  *at++ = type;
  if (number < 0 || number > 99) return PutLineEnd(std::to_chars(at, at + kMaxDigits, number).ptr);
  // Nearly every size is this small.
  const auto small = static_cast<unsigned>(number);
  if (small > 9) *at++ = static_cast<char>('0' + small / 10);
  *at++ = static_cast<char>('0' + small % 10);
  return PutLineEnd(at);
}

// Lays out the number `digits[0].digits[1...]` times ten to the `exponent`.
std::string LayOutDecimal(std::string digits, int exponent) {
  const int decimals = static_cast<int>(digits.size()) - 1 - exponent;
  if (decimals <= 0 && decimals >= -7) return digits.append(-decimals, '0');
  if (decimals > 0 && (decimals < 7 || std::abs(exponent) < 4)) {
    if (exponent >= 0) return digits.insert(exponent + 1, 1, '.');
    return std::string("0.").append(-exponent - 1, '0') + digits;
  }
  if (digits.size() > 1) digits.insert(1, 1, '.');
  return digits + (exponent < 0 ? "e" : "e+") + std::to_string(exponent);
}

}  // namespace

std::string FormatDouble(double value) {
  if (std::isnan(value)) return "nan";
  if (std::signbit(value)) return FormatDouble(-value).insert(0, 1, '-');
  if (std::isinf(value)) return "inf";
  if (value <= 0x1p62 && value == std::trunc(value)) {
    return std::to_string(static_cast<std::int64_t>(value));
  }
  char text[32];
  char* end = std::to_chars(text, std::end(text), value, std::chars_format::scientific).ptr;
  char* mark = std::find(text, end, 'e');
  int exponent = 0;
  std::from_chars(mark + (mark[1] == '+' ? 2 : 1), end, exponent);
  return LayOutDecimal({text, std::remove(text, mark, '.')}, exponent);
}

void Writer::Double(double value) {
  const std::string text = FormatDouble(value);
  resp3() ? Line(',', text) : Bulk(text);
}

void Writer::Verbatim(std::string_view text, std::string_view format) {
  if (!resp3()) return Bulk(text);
  char prefix[] = {' ', ' ', ' ', ':'};
  format.copy(prefix, 3);
  const std::span<char> content = Framed('=', sizeof prefix + text.size());
  std::ranges::copy(text, std::ranges::copy(prefix, content.begin()).out);
}

void Writer::Map(std::size_t pairs) {
  if (!resp3()) return Array(2 * pairs);
  Header('%', static_cast<std::int64_t>(pairs));
}

void Writer::Line(char type, std::string_view text) {
  const std::span<char> room = buffer_.Room(1 + text.size() + kLineEnd.size());
  room[0] = type;
  // Errors quote the client's bytes, and a line break among them would start a second reply.
  const auto is_line_break = [](char c) { return c == '\r' || c == '\n'; };
  char* end = std::ranges::replace_copy_if(text, &room[1], is_line_break, ' ').out;
  buffer_.Commit(PutLineEnd(end) - room.data());
}

void Writer::Header(char type, std::int64_t number) {
  char* start = buffer_.Room(kMaxHeaderBytes).data();
  buffer_.Commit(PutHeader(start, type, number) - start);
}

std::span<char> Writer::Framed(char type, std::size_t size) {
  char* start = buffer_.Room(kMaxHeaderBytes + size + kLineEnd.size()).data();
  char* content = PutHeader(start, type, static_cast<std::int64_t>(size));
  buffer_.Commit(PutLineEnd(content + size) - start);
  return {content, size};
}

}  // namespace footfall::resp
