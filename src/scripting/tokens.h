#pragma once

#include <string_view>
#include <vector>

namespace footfall::scripting {

struct Token {
  enum class Kind { kName, kKeyword, kNumber, kString, kSymbol };

  Kind kind = Kind::kSymbol;
  std::string_view text;  // As in the source, so a string has its quotes.
};

// Splits Lua 5.1 exactly as its own lexer does, without the comments. `source` must have compiled.
std::vector<Token> Tokenise(std::string_view source);

}  // namespace footfall::scripting
