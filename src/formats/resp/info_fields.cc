#include "formats/resp/info_fields.h"

#include <fmt/core.h>

namespace footfall::resp {

void InfoFields::AddBytes(const std::string& name, std::uint64_t bytes) {
  constexpr std::string_view kUnits = "BKMGT";
  auto scaled = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; scaled >= 1024 && unit + 1 < kUnits.size(); ++unit) scaled /= 1024;
  Add(name, bytes);
  Add(name + "_human", fmt::format("{:.{}f}{}", scaled, unit == 0 ? 0 : 2, kUnits[unit]));
}

std::string InfoFields::ToText() const {
  std::string text;
  const auto print = [&](const auto& value) { text += fmt::format("{}", value); };
  for (const InfoField& field : fields_) {
    text += field.name + ':';
    if (field.parts.empty()) std::visit(print, field.value);
    for (std::string_view comma; const auto& [name, value] : field.parts) {
      text += fmt::format("{}{}=", std::exchange(comma, ","), name);
      std::visit(print, value);
    }
    text += "\r\n";
  }
  return text;
}

}  // namespace footfall::resp
