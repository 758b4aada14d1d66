#include "base/text.h"

#include "base/words.h"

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
  std::string quoted = QuoteWord(bytes.substr(0, max_bytes));
  if (bytes.size() > max_bytes) quoted.insert(quoted.size() - 1, "...");
  return quoted;
}

}  // namespace footfall
