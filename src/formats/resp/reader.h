// Reads replies in RESP2 or RESP3, one element at a time and without allocating. An element is a
// header line, and for a string its content too:
//
//   +OK\r\n   :35\r\n   $2\r\nab\r\n   *2\r\n
//
// An aggregate's header gives only a count. Its members are the elements that follow.
#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/check.h"
#include "base/numbers.h"

namespace footfall::resp {

inline constexpr std::string_view kLineEnd = "\r\n";

enum class Type : char {
  kSimple = '+',
  kError = '-',
  kInteger = ':',
  kBulk = '$',
  kArray = '*',
  // The rest are only in RESP3.
  kNull = '_',
  kBoolean = '#',
  kDouble = ',',
  kBigNumber = '(',
  kVerbatim = '=',
  kMap = '%',
  kSet = '~',
  kPush = '>',
};

// Whether a header of this type is a size.
constexpr bool HasSize(Type type) {
  using enum Type;
  return type == kBulk || type == kArray || type == kVerbatim || type == kMap || type == kSet ||
         type == kPush;
}

struct Element {
  // RESP2's null, which is a string or an array of size -1.
  bool is_nil() const { return (type == Type::kBulk || type == Type::kArray) && number == -1; }
  bool has_content() const { return (type == Type::kBulk || type == Type::kVerbatim) && !is_nil(); }

  Type type;
  // A string's content, which is "txt:..." if it is verbatim, or else the header after its first
  // byte. It points into the input.
  std::string_view text;
  // An integer's value, a string's bytes, a map's pairs, or another aggregate's members.
  std::int64_t number = 0;
};

// These two accept untrusted bytes. A caller that reads from a socket can apply its limits between
// them, before it waits for the content.

// `line` is without its line end. Empty if the type is unknown or the size is invalid.
inline std::optional<Element> ParseHeader(std::string_view line) {
  if (line.empty()) return std::nullopt;
  const std::optional<std::int64_t> number = ParseInteger(line.substr(1));
  const Element element{static_cast<Type>(line.front()), line.substr(1), number.value_or(0)};
  const bool is_valid =
      HasSize(element.type) ? number >= 0 || element.is_nil() : line.find_first_of("+-:_#,(") == 0;
  return is_valid ? std::optional(element) : std::nullopt;
}

// Consumes the content of a string that has some. False unless it is all there, with its line end.
[[nodiscard]] inline bool TakeContent(std::string_view& bytes, Element& string) {
  const auto size = static_cast<std::size_t>(string.number);
  if (size > bytes.size() || !bytes.substr(size).starts_with(kLineEnd)) return false;
  string.text = {bytes.data(), size};
  bytes.remove_prefix(size + kLineEnd.size());
  return true;
}

// Consumes the first element of `bytes`, which a Writer wrote. Scripts need this to be quick, so a
// header is read in one pass, and is not checked.
inline Element TakeElement(std::string_view& bytes) {
  Element element{static_cast<Type>(bytes.front())};
  const char* start = bytes.data() + 1;
  const char* limit = bytes.data() + bytes.size();
  const char* end = element.type == Type::kInteger || HasSize(element.type)
                        ? std::from_chars(start, limit, element.number).ptr
                        : std::find(start, limit, '\r');
  element.text = {start, end};
  bytes = {end + kLineEnd.size(), limit};
  FOOTFALL_CHECK(!element.has_content() || TakeContent(bytes, element));
  return element;
}

}  // namespace footfall::resp
