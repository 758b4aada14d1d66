#include "server/commands/syntax.h"

#include <algorithm>
#include <span>
#include <utility>

#include "base/check.h"

namespace footfall::commands {
namespace {

using Kind = SyntaxNode::Kind;
using Sequence = std::vector<SyntaxNode>;

bool Skip(std::string_view& text, std::string_view prefix) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

SyntaxNode Joined(Kind kind, Sequence parts) {
  FOOTFALL_CHECK(!parts.empty());
  return parts.size() == 1 ? std::move(parts[0])
                           : SyntaxNode{.kind = kind, .parts = std::move(parts)};
}

SyntaxNode TakeWord(std::string_view& text) {
  const std::string_view word = text.substr(0, text.find_first_of(" []<>|"));
  FOOTFALL_CHECK(!word.empty());
  text.remove_prefix(word.size());
  return {.kind = word[0] >= 'A' && word[0] <= 'Z' ? Kind::kToken : Kind::kValue, .word = word};
}

Sequence TakeSequence(std::string_view& text);

SyntaxNode TakeGroup(std::string_view& text, std::string_view closer) {
  Sequence alternatives;
  do {
    alternatives.push_back(Joined(Kind::kBlock, TakeSequence(text)));
  } while (Skip(text, "|"));
  SyntaxNode group = Joined(Kind::kOneOf, std::move(alternatives));
  group.multiple |= Skip(text, "...");
  group.optional = closer == "]";
  FOOTFALL_CHECK(Skip(text, closer));
  return group;
}

// "key value [key value ...]" is one required block that repeats.
void AddGroup(Sequence& sequence, SyntaxNode group) {
  const Sequence repeated =
      group.kind == Kind::kBlock ? group.parts : Sequence{{group.kind, group.word}};
  if (group.multiple && sequence.size() >= repeated.size() &&
      std::ranges::equal(std::span(sequence).last(repeated.size()), repeated)) {
    sequence.resize(sequence.size() - repeated.size());
    group.optional = false;
  }
  sequence.push_back(std::move(group));
}

Sequence TakeSequence(std::string_view& text) {
  Sequence sequence;
  while (true) {
    if (Skip(text, "[")) {
      AddGroup(sequence, TakeGroup(text, "]"));
    } else if (Skip(text, "<")) {
      AddGroup(sequence, TakeGroup(text, ">"));
    } else if (text.empty() || text.find_first_of("]>|.") == 0) {
      return sequence;
    } else {
      sequence.push_back(TakeWord(text));
    }
  }
}

}  // namespace

std::vector<SyntaxNode> ParseSyntax(std::string_view syntax) {
  Sequence sequence = TakeSequence(syntax);
  FOOTFALL_CHECK(syntax.empty());
  return sequence;
}

}  // namespace footfall::commands
