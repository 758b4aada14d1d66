#include "scripting/tokens.h"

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
  return std::min(text.find(closer, second + 1), text.size()) + closer.size();
}

std::size_t CommentSize(std::string_view text) {
  const std::size_t long_size = LongBracketSize(text.substr(2));
  return long_size > 0 ? 2 + long_size : text.find_first_of("\r\n");
}

std::size_t QuotedSize(std::string_view text) {
  std::size_t index = 1;
  while (index < text.size() && text[index] != text[0]) index += text[index] == '\\' ? 2 : 1;
  return index + 1;
}

std::size_t NumberSize(std::string_view text) {
  std::size_t index = text.find_first_not_of("0123456789.");
  if (ToLower(At(text, index)) == 'e') {
    ++index;
    if (At(text, index) == '+' || At(text, index) == '-') ++index;
  }
  return SkipNameParts(text, index);
}

Token FirstToken(std::string_view text) {
  using enum Token::Kind;
  const char first = text.front();
  if (IsDigit(first) || (first == '.' && IsDigit(At(text, 1)))) {
    return {kNumber, text.substr(0, NumberSize(text))};
  }
  if (IsNamePart(first)) {
    const std::string_view word = text.substr(0, SkipNameParts(text, 0));
    return {std::ranges::binary_search(kKeywords, word) ? kKeyword : kName, word};
  }
  if (first == '"' || first == '\'') return {kString, text.substr(0, QuotedSize(text))};
  if (const std::size_t size = LongBracketSize(text)) return {kString, text.substr(0, size)};
  for (const std::string_view symbol : kLongSymbols) {
    if (text.starts_with(symbol)) return {kSymbol, symbol};
  }
  return {kSymbol, text.substr(0, 1)};
}

}  // namespace

std::vector<Token> Tokenise(std::string_view source) {
  std::vector<Token> tokens;
  while (!source.empty()) {
    std::size_t size = 1;
    if (source.starts_with("--")) {
      size = CommentSize(source);
    } else if (!IsSpace(source.front())) {
      size = tokens.emplace_back(FirstToken(source)).text.size();
    }
    source.remove_prefix(std::min(size, source.size()));
  }
  return tokens;
}

}  // namespace footfall::scripting
