#pragma once

#include <string_view>
#include <vector>

namespace footfall::commands {

// A part of a command's syntax, in the terms of COMMAND DOCS. redis-cli builds its hints from them.
struct SyntaxNode {
  enum class Kind { kValue, kToken, kOneOf, kBlock };

  Kind kind;
  std::string_view word;  // Of a value or a token.
  std::vector<SyntaxNode> parts;
  bool optional = false;
  bool multiple = false;

  bool operator==(const SyntaxNode&) const = default;
};

// Reads Command::syntax, and aborts if it is malformed.
std::vector<SyntaxNode> ParseSyntax(std::string_view syntax);

}  // namespace footfall::commands
