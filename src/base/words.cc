#include "base/words.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

namespace footfall {
namespace {

constexpr std::string_view kSpaces = " \t\r\n\v\f";
constexpr std::string_view kEndsOfBareText = " \t\r\n\"'";
constexpr std::string_view kLetters = "nrtab\\\"";  // After a backslash, each stands for:
constexpr std::string_view kMeanings = "\n\r\t\a\b\\\"";

char Take(std::string_view& text) {
  const char first = text.front();
  text.remove_prefix(1);
  return first;
}

// Consumes what follows a backslash between double quotes.
char TakeEscape(std::string_view& text) {
  if (unsigned char byte = 0;
      text.size() >= 3 && text[0] == 'x' &&
      std::from_chars(&text[1], text.data() + 3, byte, 16).ptr == text.data() + 3) {
    text.remove_prefix(3);
    return static_cast<char>(byte);
  }
  const char c = Take(text);
  const std::size_t letter = kLetters.find(c);
  return letter == std::string_view::npos ? c : kMeanings[letter];
}

// Consumes a quoted part, quotes included, and appends its content to `word`.
bool TakeQuoted(std::string_view& text, std::string& word) {
  const char quote = Take(text);
  while (!text.empty()) {
    const char c = Take(text);
    if (c == quote) return text.empty() || kSpaces.find(text[0]) != std::string_view::npos;
    if (c == '\\' && quote == '"' && !text.empty()) {
      word += TakeEscape(text);
    } else if (c == '\\' && text.starts_with('\'')) {
      word += Take(text);
    } else {
      word += c;
    }
  }
  return false;
}

}  // namespace

std::optional<std::vector<std::string>> SplitWords(std::string_view line) {
  std::vector<std::string> words;
  while (true) {
    line.remove_prefix(std::min(line.find_first_not_of(kSpaces), line.size()));
    if (line.empty()) return words;
    std::string& word = words.emplace_back(line.substr(0, line.find_first_of(kEndsOfBareText)));
    line.remove_prefix(word.size());
    const bool quoted = line.starts_with('"') || line.starts_with('\'');
    if (quoted && !TakeQuoted(line, word)) return {};
  }
}

std::string QuoteWord(std::string_view word) {
  std::string quoted = "\"";
  for (const char c : word) {
    if (const std::size_t meaning = kMeanings.find(c); meaning != std::string_view::npos) {
      quoted += {'\\', kLetters[meaning]};
    } else if (c >= ' ' && c <= '~') {
      quoted += c;
    } else {
      quoted += fmt::format("\\x{:02x}", static_cast<unsigned char>(c));
    }
  }
  return quoted + '"';
}

}  // namespace footfall
