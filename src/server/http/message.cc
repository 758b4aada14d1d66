#include "server/http/message.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

namespace footfall::http {

std::string_view Request::Parameter(std::string_view name, std::string_view fallback) const {
  const std::vector<std::string_view> values = Parameters(name);
  return values.empty() ? fallback : values.front();
}

std::vector<std::string_view> Request::Parameters(std::string_view name) const {
  std::vector<std::string_view> values;
  for (const auto& [key, value] : parameters) {
    if (key == name) values.emplace_back(value);
  }
  return values;
}

std::string PercentEncoded(std::string_view bytes) {
  constexpr std::string_view kPlainMarks = "-._~:";
  std::string text;
  for (const char c : bytes) {
    const bool is_plain = absl::ascii_isalnum(c) || kPlainMarks.find(c) != kPlainMarks.npos;
    text += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  }
  return text;
}

}  // namespace footfall::http
