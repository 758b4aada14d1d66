#include "base/numbers.h"

#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace footfall {
namespace {

// Room for the largest long double in plain notation, which has 4,933 digits.
constexpr std::size_t kMaxFloatChars = 5120;

}  // namespace

std::optional<long double> ParseFloat(std::string_view text) {
  if (text.empty() || text.size() >= kMaxFloatChars) return {};
  if (std::isspace(static_cast<unsigned char>(text.front())) != 0) return {};
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const long double value = std::strtold(terminated.c_str(), &end);
  if (end != terminated.data() + terminated.size() || std::isnan(value)) return {};
  if (errno == ERANGE && (std::isinf(value) || value == 0)) return {};
  return value;
}

std::string FormatFloat(long double value) {
  char buffer[kMaxFloatChars];
  std::string_view text(buffer, std::snprintf(buffer, sizeof buffer, "%.17Lf", value));
  text = text.substr(0, text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.remove_suffix(1);
  return std::string(text == "-0" ? "0" : text);
}

}  // namespace footfall
