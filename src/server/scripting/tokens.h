#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace footfall::scripting {

struct Token {
  enum class Kind { kName, kKeyword, kNumber, kString, kSymbol };

  Kind kind = Kind::kSymbol;
  std::string_view text;  // As in the source, so a string has its quotes.
};

// Splits Lua 5.1 as its own lexer does, without the comments. Takes any bytes, and gives nullopt if
// that lexer might read them in another way.
std::optional<std::vector<Token>> Tokenise(std::string_view source);

}  // namespace footfall::scripting
