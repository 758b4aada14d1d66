#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace footfall::calendar {

constexpr bool IsDigit(char c) { return c >= '0' && c <= '9'; }

constexpr std::size_t CountLeadingDigits(std::string_view text) {
  return std::ranges::find_if_not(text, IsDigit) - text.begin();
}

// These consume the start of `text` if it is as asked.

constexpr bool Take(std::string_view& text, char c) {
  if (!text.starts_with(c)) return false;
  text.remove_prefix(1);
  return true;
}

// `count` is at most 18.
constexpr std::optional<std::int64_t> TakeDigits(std::string_view& text, std::size_t count) {
  if (CountLeadingDigits(text.substr(0, count)) < count) return std::nullopt;
  std::int64_t value = 0;
  for (const char digit : text.substr(0, count)) value = value * 10 + (digit - '0');
  text.remove_prefix(count);
  return value;
}

}  // namespace footfall::calendar
