// Numbers as Redis spells them on the wire.
#pragma once

#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace footfall {

// Accepts only the one spelling that printing the number gives back: no spaces, no plus sign, no
// leading zeros and no "-0".
inline std::optional<std::int64_t> ParseInteger(std::string_view text) {
  const std::size_t first_digit = text.starts_with('-') ? 1 : 0;
  if (text.size() <= first_digit || (text[first_digit] == '0' && text.size() > 1)) return {};
  std::int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end) return {};
  return value;
}

// Accepts what strtold does, but no leading space, NaN, overflow or underflow to zero.
std::optional<long double> ParseFloat(std::string_view text);

// Plain notation with up to 17 decimals and no trailing zeros. `value` must be finite.
std::string FormatFloat(long double value);

}  // namespace footfall
