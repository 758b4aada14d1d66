#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/core.h>

namespace footfall::commands {

// Lines of "name:value", under headings.
class InfoText {
 public:
  void Heading(std::string_view title) {
    text_ += fmt::format("{}# {}\r\n", text_.empty() ? "" : "\r\n", title);
  }

  template <typename Value>
  void Add(std::string_view name, const Value& value) {
    text_ += fmt::format("{}:{}\r\n", name, value);
  }

  // Adds the figure, and its form for people.
  void AddBytes(std::string_view name, std::uint64_t bytes) {
    constexpr std::string_view kUnits = "BKMGT";
    auto scaled = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; scaled >= 1024 && unit + 1 < kUnits.size(); ++unit) scaled /= 1024;
    Add(name, bytes);
    Add(fmt::format("{}_human", name),
        fmt::format("{:.{}f}{}", scaled, unit == 0 ? 0 : 2, kUnits[unit]));
  }

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

}  // namespace footfall::commands
