#include "server/scripting/tokens.h"

#include <algorithm>
#include <string>

#include "base/text.h"

namespace footfall::scripting {
namespace {

constexpr std::string_view kKeywords[] = {
    "and",   "break", "do",  "else", "elseif", "end",    "false", "for",  "function", "if",    "in",
    "local", "nil",   "not", "or",   "repeat", "return", "then",  "true", "until",    "while",
};
constexpr std::string_view kLongSymbols[] = {"...", "..", "==", "~=", "<=", ">="};
constexpr std::string_view kShortSymbols = "+-*/%^#<>=(){}[];:,.";

// The size of what has no certain end.
constexpr std::size_t kUnknownSize = std::string_view::npos;

bool IsDigit(char c) { return c >= '0' && c <= '9'; }
bool IsNamePart(char c) { return IsDigit(c) || c == '_' || ToLower(c) != ToUpper(c); }
bool IsSpace(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

char At(std::string_view text, std::size_t index) {
  return index < text.size() ? text[index] : '\0';
}

std::size_t SkipNameParts(std::string_view text, std::size_t index) {
  while (IsNamePart(At(text, index))) ++index;
  return index;
}

// The size of the [[...]] or [==[...]==] that starts `text`, or 0 if none does.
std::size_t LongBracketSize(std::string_view text) {
  if (!text.starts_with('[')) return 0;
  const std::size_t second = text.find_first_not_of('=', 1);
  if (At(text, second) != '[') return 0;
  const std::string closer = std::string(1, ']').append(second - 1, '=').append(1, ']');
  const std::size_t end = text.find(closer, second + 1);
  if (end == text.npos) return kUnknownSize;
  // Whether [[ nests depends on how Lua was built.
  if (second == 1 && text.substr(0, end).find("[[", 2) != text.npos) return kUnknownSize;
  return end + closer.size();
}

std::size_t CommentSize(std::string_view text) {
  const std::size_t long_size = LongBracketSize(text.substr(2));
  if (long_size == kUnknownSize) return kUnknownSize;
  return long_size > 0 ? 2 + long_size : std::min(text.find_first_of("\r\n"), text.size());
}

std::size_t QuotedSize(std::string_view text) {
  std::size_t index = 1;
  while (index < text.size() && text[index] != text[0]) index += text[index] == '\\' ? 2 : 1;
  return index < text.size() ? index + 1 : kUnknownSize;
}

std::size_t NumberSize(std::string_view text) {
  std::size_t index = text.find_first_not_of("0123456789.");
  if (ToLower(At(text, index)) == 'e') {
    ++index;
    if (At(text, index) == '+' || At(text, index) == '-') ++index;
  }
  return SkipNameParts(text, index);
}

std::optional<Token> StringToken(std::string_view text, std::size_t size) {
  if (size == kUnknownSize) return {};
  return Token{Token::Kind::kString, text.substr(0, size)};
}

std::optional<Token> FirstToken(std::string_view text) {
  using enum Token::Kind;
  const char first = text.front();
  if (IsDigit(first) || (first == '.' && IsDigit(At(text, 1)))) {
    return Token{kNumber, text.substr(0, NumberSize(text))};
  }
  if (IsNamePart(first)) {
    const std::string_view word = text.substr(0, SkipNameParts(text, 0));
    return Token{std::ranges::binary_search(kKeywords, word) ? kKeyword : kName, word};
  }
  if (first == '"' || first == '\'') return StringToken(text, QuotedSize(text));
  if (const std::size_t size = LongBracketSize(text)) return StringToken(text, size);
  for (const std::string_view symbol : kLongSymbols) {
    if (text.starts_with(symbol)) return Token{kSymbol, symbol};
  }
  // Whether a byte beyond ASCII is a letter depends on the locale.
  if (kShortSymbols.find(first) == kShortSymbols.npos) return {};
  return Token{kSymbol, text.substr(0, 1)};
}

}  // namespace

std::optional<std::vector<Token>> Tokenise(std::string_view source) {
  // Lua looks ahead with strchr, so a zero byte passes for a number's "e" or sign, or for a dot.
  if (source.find('\0') != source.npos) return {};
  std::vector<Token> tokens;
  while (!source.empty()) {
    std::size_t size = 1;
    if (source.starts_with("--")) {
      size = CommentSize(source);
    } else if (!IsSpace(source.front())) {
      const std::optional<Token> token = FirstToken(source);
      size = token ? tokens.emplace_back(*token).text.size() : kUnknownSize;
    }
    if (size == kUnknownSize) return {};
    source.remove_prefix(size);
  }
  return tokens;
}

}  // namespace footfall::scripting
