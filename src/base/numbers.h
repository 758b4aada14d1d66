// Numbers as Redis spells them on the wire.
#pragma once

#include <cstddef>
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
  // Any 19 digits fit. Checking each step for overflow, as the library does, takes twice as long.
  if (text.size() - first_digit > 19) return {};
  std::uint64_t magnitude = 0;
  for (const char c : text.substr(first_digit)) {
    const unsigned digit = c - '0';
    if (digit > 9) return {};
    magnitude = 10 * magnitude + digit;
  }
  if (magnitude > std::uint64_t{INT64_MAX} + first_digit) return {};
  return static_cast<std::int64_t>(first_digit == 0 ? magnitude : -magnitude);
}

// Accepts what strtold does, but no leading space, NaN, overflow or underflow to zero.
std::optional<long double> ParseFloat(std::string_view text);

// Plain notation with up to 17 decimals and no trailing zeros. `value` must be finite.
std::string FormatFloat(long double value);

}  // namespace footfall
