// ASCII text helpers. None depends on the locale.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace footfall {

constexpr char ToLower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr char ToUpper(char c) { return c >= 'a' && c <= 'z' ? static_cast<char>(c - 32) : c; }

std::string ToLower(std::string_view text);
std::string ToUpper(std::string_view text);

constexpr bool EqualsIgnoringCase(std::string_view a, std::string_view b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](char x, char y) { return ToLower(x) == ToLower(y); });
}

// Consumes a line, and returns it without its "\n". The last need not have one.
constexpr std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

// Untrusted bytes in double quotes, safe for a one-line message: unprintable bytes are escaped,
// and anything past `max_bytes` becomes "...".
std::string Quoted(std::string_view bytes, std::size_t max_bytes = 100);

}  // namespace footfall
