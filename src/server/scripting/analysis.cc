// The proofs ignore scopes and control flow. They look at every mention of a name, and accept only
// forms that are harmless wherever they stand. They rely on the sandbox: globals are constant, and
// can be reached only by name, through _G, or from code that is compiled at run time.
#include "server/scripting/analysis.h"

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/keyed_hash.h"
#include "server/scripting/tokens.h"

namespace footfall::scripting {
namespace {

// Tokens take many times the memory of their source.
constexpr std::size_t kMaxAnalysedBytes = 1 << 20;

// A script's tokens, and the little of Lua's grammar that the proofs need. Positions outside the
// script hold an empty symbol.
class Syntax {
 public:
  // Gives nullopt unless the source has the shape that the other methods rely on.
  static std::optional<Syntax> Read(std::string_view source) {
    std::optional<std::vector<Token>> tokens = Tokenise(source);
    if (!tokens) return {};
    Syntax syntax(*std::move(tokens));
    if (!syntax.MatchBrackets() || !syntax.FindBindings()) return {};
    return syntax;
  }

  int size() const { return static_cast<int>(tokens_.size()); }
  Token at(int i) const { return i >= 0 && i < size() ? tokens_[i] : Token(); }
  bool Is(int i, std::string_view text) const { return at(i).text == text; }
  bool Is(int i, Token::Kind kind) const { return at(i).kind == kind; }
  bool Matches(int i, std::initializer_list<std::string_view> texts) const {
    return std::ranges::all_of(texts, [&](std::string_view text) { return Is(i++, text); });
  }

  // A name that is not a field's.
  bool IsVariable(int i) const {
    return Is(i, Token::Kind::kName) && !Is(i - 1, ".") && !Is(i - 1, ":");
  }
  // A variable that is declared or assigned here. A key in `{name = 1}` looks the same.
  bool IsBinding(int i) const { return IsVariable(i) && (declared_[i] || EndsTarget(i + 1)); }
  // Whether what ends before `i` is in a list of things to assign to.
  bool EndsTarget(int i) const { return i < size() && ends_target_[i]; }

  // The position after one token, or after the whole group if it opens a bracket.
  int Skip(int i) const { return i < size() ? group_end_[i] : i + 1; }

  // The position after a name or a parenthesis, with all the fields, indexes and calls that follow.
  int SkipChain(int i) const {
    if (!Is(i, Token::Kind::kName) && !Is(i, "(")) return i;
    for (i = Skip(i);;) {
      if (Is(i, ".") || Is(i, ":")) {
        i += 2;
      } else if (Opens(i) || Is(i, Token::Kind::kString)) {
        i = Skip(i);
      } else {
        return i;
      }
    }
  }

  // Whether an expression that is complete before `i` stops there.
  bool EndsExpression(int i) const {
    if (Is(i, Token::Kind::kKeyword)) return !Is(i, "and") && !Is(i, "or");
    return Is(i, Token::Kind::kName) || Is(i, ",") || Is(i, ";") || Is(i, ")") || i == size();
  }

 private:
  explicit Syntax(std::vector<Token> tokens)
      : tokens_(std::move(tokens)), group_end_(size()), ends_target_(size()), declared_(size()) {}

  bool Opens(int i) const { return Is(i, "(") || Is(i, "[") || Is(i, "{"); }

  bool MatchBrackets() {
    std::vector<int> open;
    for (int i = 0; i < size(); ++i) {
      group_end_[i] = i + 1;
      if (Opens(i)) open.push_back(i);
      if (!Is(i, ")") && !Is(i, "]") && !Is(i, "}")) continue;
      const std::string_view opener = Is(i, ")") ? "(" : Is(i, "]") ? "[" : "{";
      if (open.empty() || !Is(open.back(), opener)) return false;
      group_end_[open.back()] = i + 1;
      open.pop_back();
    }
    return open.empty();
  }

  bool FindBindings() {
    for (int i = size() - 1; i >= 0; --i) {
      const bool needs_name =
          Is(i, ".") || Is(i, ":") || Is(i, "for") || (Is(i, "local") && !Is(i + 1, "function"));
      if (needs_name && !Is(i + 1, Token::Kind::kName)) return false;
      ends_target_[i] = Is(i, "=") || Is(i, "in") || (Is(i, ",") && EndsTarget(SkipChain(i + 1)));
      if (Is(i, "local")) DeclareList(i + 1);
      if (Is(i, "function") && !DeclareFunction(i + 1)) return false;
    }
    return true;
  }

  void DeclareList(int i) {
    for (; Is(i, Token::Kind::kName); i += 2) {
      declared_[i] = true;
      if (!Is(i + 1, ",")) break;
    }
  }

  bool DeclareFunction(int i) {
    if (Is(i, Token::Kind::kName)) declared_[i++] = true;
    while (Is(i, ".") || Is(i, ":")) i += 2;
    if (!Is(i, "(")) return false;
    DeclareList(i + 1);
    return true;
  }

  std::vector<Token> tokens_;
  std::vector<int> group_end_;
  std::vector<bool> ends_target_;
  std::vector<bool> declared_;
};

class Prover {
 public:
  Prover(const Syntax& code, const KeyArgumentsOf& key_arguments_of)
      : code_(code), key_arguments_of_(key_arguments_of) {
    for (int i = 0; i < code_.size(); ++i) {
      if (code_.IsBinding(i)) bound_.insert(code_.at(i).text);
    }
    FindKeyVariables();
  }

  // Whether the global table `name` is only ever read, and never handed on.
  bool OnlyReads(std::string_view name) const {
    for (const std::string_view way_around : {"_G", "getfenv", "setfenv", "load", "loadstring"}) {
      if (!EveryMention(way_around, [](int) { return false; })) return false;
    }
    return !bound_.contains(name) && EveryMention(name, [&](int i) {
      if (code_.Is(i + 1, "[")) return !code_.EndsTarget(code_.Skip(i + 1));
      // ^ binds tighter than #, and could pass the table to a metamethod.
      if (code_.Is(i - 1, "#")) return !code_.Is(i + 1, "^");
      return IsUnpack(i - 2, name) || IsLoopOver(i - 3, name);
    });
  }

  // Whether the library appears only as `redis.name`, and that is never assigned to.
  bool OnlyReadsLibrary() const {
    return EveryLibraryMention([&](int i) {
      return !code_.IsBinding(i) && code_.Is(i + 1, ".") && !code_.EndsTarget(i + 3);
    });
  }

  // Means something only if KEYS and the library are only read.
  bool CallsOnlyWithKeys() const {
    return EveryLibraryMention([&](int i) {
      if (!code_.Is(i + 2, "call") && !code_.Is(i + 2, "pcall")) return true;
      return code_.Is(i + 3, "(") && PassesOnlyKeys(i + 3);
    });
  }

 private:
  struct Argument {
    int begin;
    int end;
  };

  template <typename Predicate>
  bool EveryMention(std::string_view name, Predicate holds) const {
    for (int i = 0; i < code_.size(); ++i) {
      if (code_.Is(i, name) && code_.IsVariable(i) && !holds(i)) return false;
    }
    return true;
  }

  template <typename Predicate>
  bool EveryLibraryMention(Predicate holds) const {
    return EveryMention("redis", holds) && EveryMention("server", holds);
  }

  bool IsGlobal(int i, std::string_view name) const {
    return code_.Is(i, name) && code_.IsVariable(i) && !bound_.contains(name);
  }

  // unpack(TABLE) or unpack(TABLE, ...)
  bool IsUnpack(int i, std::string_view table) const {
    return IsGlobal(i, "unpack") && code_.Matches(i + 1, {"(", table}) &&
           (code_.Is(i + 3, ")") || code_.Is(i + 3, ","));
  }

  // in ipairs(TABLE) do
  bool IsLoopOver(int i, std::string_view table) const {
    return code_.Is(i, "in") && (IsGlobal(i + 1, "ipairs") || IsGlobal(i + 1, "pairs")) &&
           code_.Matches(i + 2, {"(", table, ")", "do"});
  }

  // KEYS[anything], as a whole expression. It is a declared key or nil, which no command is given.
  bool IsKeysElement(int i) const {
    return code_.Matches(i, {"KEYS", "["}) && code_.EndsExpression(code_.Skip(i + 1));
  }

  // Notes the names in `local a, b = KEYS[1], ARGV[1]` that are given a key.
  void FindKeysInLocal(int first_name, std::vector<bool>& binds_key) const {
    int last_name = first_name;
    while (code_.Is(last_name + 1, ",")) last_name += 2;
    if (!code_.Is(last_name + 1, "=")) return;
    for (int name = first_name, value = last_name + 2; name <= last_name; name += 2, ++value) {
      binds_key[name] = IsKeysElement(value);
      value = code_.SkipChain(value);
      if (!code_.Is(value, ",")) return;
    }
  }

  // Finds the names that are bound to a key wherever they are bound at all. Out of scope such a
  // name is a global: missing, or no string.
  void FindKeyVariables() {
    std::vector<bool> binds_key(code_.size());
    for (int i = 0; i < code_.size(); ++i) {
      if (code_.Is(i, "local")) FindKeysInLocal(i + 1, binds_key);
      if (code_.Is(i, "for") && code_.Is(i + 2, ",") && IsLoopOver(i + 4, "KEYS")) {
        binds_key[i + 3] = true;
      }
    }
    key_variables_ = bound_;
    for (int i = 0; i < code_.size(); ++i) {
      if (code_.IsBinding(i) && !binds_key[i]) key_variables_.erase(code_.at(i).text);
    }
    // The one global string, and the parameters that Lua declares by itself.
    for (const std::string_view name : {"_VERSION", "self", "arg"}) key_variables_.erase(name);
  }

  bool IsKey(Argument argument) const {
    const auto [begin, end] = argument;
    if (IsUnpack(begin, "KEYS")) return code_.Skip(begin + 1) == end;
    if (end == begin + 1) return key_variables_.contains(code_.at(begin).text);
    return IsKeysElement(begin);
  }

  // Whether an argument yields any number of values if it is the last: a call, or `...`.
  bool MayExpand(Argument argument) const {
    const int last = argument.end - 1;
    if (code_.Is(last, "...")) return true;
    return code_.SkipChain(argument.begin) == argument.end && !code_.Is(last, "]") &&
           !code_.Is(last, Token::Kind::kName);
  }

  // Empty if there is a function among them, since its body may hold commas.
  std::vector<Argument> SplitArguments(int parenthesis) const {
    std::vector<Argument> arguments;
    const int close = code_.Skip(parenthesis) - 1;
    for (int i = parenthesis + 1, begin = i; i <= close; i = code_.Skip(i)) {
      if (code_.Is(i, "function")) return {};
      if (i < close && !code_.Is(i, ",")) continue;
      arguments.push_back({begin, i});
      begin = i + 1;
    }
    return arguments;
  }

  std::optional<KeyArguments> KeyArgumentsOfLiteral(Argument name) const {
    const std::string_view text = code_.at(name.begin).text;
    const bool is_quoted = text.starts_with('"') || text.starts_with('\'');
    if (name.end != name.begin + 1 || !is_quoted || text.find('\\') != text.npos) return {};
    return key_arguments_of_(text.substr(1, text.size() - 2));
  }

  bool PassesOnlyKeys(int parenthesis) const {
    const std::vector<Argument> arguments = SplitArguments(parenthesis);
    if (arguments.empty()) return false;
    const std::optional<KeyArguments> keys = KeyArgumentsOfLiteral(arguments.front());
    if (!keys) return false;
    if (keys->first == 0) return true;

    const int final = static_cast<int>(arguments.size()) - 1;
    int last = keys->last < 0 ? final + 1 + keys->last : keys->last;
    if (MayExpand(arguments.back())) {
      if (keys->last < 0) last = final;
      if (last >= final && !IsKey(arguments.back())) return false;
    }
    for (int i = keys->first; i <= std::min(last, final); i += std::max(keys->step, 1)) {
      if (!IsKey(arguments[i])) return false;
    }
    return true;
  }

  const Syntax& code_;
  const KeyArgumentsOf& key_arguments_of_;
  std::unordered_set<std::string_view, KeyedHash> bound_;
  std::unordered_set<std::string_view, KeyedHash> key_variables_;
};

}  // namespace

void Analyse(Script& script, const KeyArgumentsOf& key_arguments_of) {
  if (script.source.size() > kMaxAnalysedBytes) return;
  const std::optional<Syntax> code = Syntax::Read(script.body());
  if (!code) return;
  const KeyArgumentsOf noting_series = [&](std::string_view command_name) {
    const std::optional<KeyArguments> keys = key_arguments_of(command_name);
    script.uses_series |= keys && keys->are_series;
    return keys;
  };
  const Prover prover(*code, noting_series);
  if (!prover.OnlyReads("KEYS")) return;
  script.only_reads_lists = prover.OnlyReads("ARGV");
  script.uses_only_declared_keys = prover.OnlyReadsLibrary() && prover.CallsOnlyWithKeys();
}

}  // namespace footfall::scripting
