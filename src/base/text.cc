#include "base/text.h"

#include <fmt/core.h>

namespace footfall {

std::string ToLower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = ToLower(c);
  return result;
}

std::string ToUpper(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = ToUpper(c);
  return result;
}

std::string Quoted(std::string_view bytes, std::size_t max_bytes) {
  std::string result = "\"";
  for (const char c : bytes.substr(0, max_bytes)) {
    if (c == '"' || c == '\\') {
      result += {'\\', c};
    } else if (c >= ' ' && c <= '~') {
      result += c;
    } else {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
    }
  }
  return result + (bytes.size() > max_bytes ? "...\"" : "\"");
}

}  // namespace footfall
