#include "tools/logs/json_object.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "tools/logs/words.h"

namespace footfall::importer {
namespace {

class JsonWalk {
 public:
  JsonWalk(std::string_view text, std::string& path, JsonVisitor& visitor)
      : text_(text), path_(path), visitor_(visitor) {}

  bool ReadAll() { return Skip('{') && ReadMembers(0, true) && Trim(text_).empty(); }

 private:
  bool Skip(char c) {
    while (Take(text_, ' ') || Take(text_, '\t')) continue;
    return Take(text_, c);
  }

  // After its opening quote. A quote that no punctuation follows was left unescaped.
  std::optional<std::string_view> TakeString() {
    for (std::size_t end = FindQuote(text_); end != text_.npos; end = FindQuote(text_, end + 1)) {
      const std::size_t next = text_.find_first_not_of(" \t", end + 1);
      const char c = next == text_.npos ? '\0' : text_[next];
      if (c != ',' && c != ':' && c != '}' && c != ']') continue;
      const std::string_view string = text_.substr(0, end);
      text_.remove_prefix(next);
      return string;
    }
    return std::nullopt;
  }

  bool ReadMembers(int depth, bool visits) {
    const std::size_t parent = path_.size();
    do {
      if (!Skip('"')) continue;  // The rest of a bare list, such as 0.1, 0.2.
      const std::optional<std::string_view> key = TakeString();
      if (!key || !Skip(':')) return false;
      if (depth > 0) path_ += '.';
      path_ += *key;
      if (!ReadValue(depth + 1, visits)) return false;
      path_.resize(parent);
    } while (TakeBare(), Skip(','));
    return Skip('}');
  }

  bool ReadValue(int depth, bool visits) {
    constexpr int kMaxDepth = 64;
    if (depth > kMaxDepth) return false;
    if (Skip('{')) {
      if (visits) visitor_.Object(path_);
      return ReadMembers(depth, visits);
    }
    if (Take(text_, '[')) {
      do {
        if (!ReadValue(depth + 1, std::exchange(visits, false))) return false;
      } while (Skip(','));
      return Skip(']');
    }
    const bool is_string = Take(text_, '"');
    const std::optional<std::string_view> value = is_string ? TakeString() : TakeBare();
    if (value && visits) visitor_.Value(path_, *value, is_string);
    return value.has_value();
  }

  std::string_view TakeBare() {
    const auto is_end = [](char c) { return c == ',' || c == '}' || c == ']' || c == '"'; };
    const std::string_view word(text_.begin(), std::ranges::find_if(text_, is_end));
    text_.remove_prefix(word.size());
    return Trim(word) == "null" ? "" : Trim(word);
  }

  std::string_view text_;
  std::string& path_;
  JsonVisitor& visitor_;
};

void AppendUtf8(std::string& out, unsigned code) {
  constexpr unsigned kLeads[] = {0x00, 0xc0, 0xe0, 0xf0};
  int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(kLeads[more] | code >> (6 * more));
  while (more-- > 0) out += static_cast<char>(0x80 | (code >> (6 * more) & 0x3f));
}

// After the backslash. It consumes nothing if it fails.
bool AppendEscape(std::string& out, std::string_view& text) {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  if (text.empty()) return false;
  const char letter = text.front();
  std::string_view rest = text.substr(1);
  if (const std::size_t index = kLetters.find(letter); index != kLetters.npos) {
    out += kMeanings[index];
  } else if (const auto byte = letter == 'x' ? TakeHex(rest, 2) : std::nullopt) {
    out += static_cast<char>(*byte);
  } else if (auto code = letter == 'u' ? TakeHex(rest, 4) : std::nullopt) {
    std::string_view pair = rest;
    if (*code >> 10 == 0x36 && TakeWord(pair, "\\u")) {  // A surrogate.
      if (const auto low = TakeHex(pair, 4); low && *low >> 10 == 0x37) {
        code = 0x10000 + ((*code & 0x3ff) << 10 | (*low & 0x3ff));
        rest = pair;
      }
    }
    AppendUtf8(out, *code);
  } else {
    return false;
  }
  text = rest;
  return true;
}

}  // namespace

bool WalkJsonObject(std::string_view text, std::string& path, JsonVisitor& visitor) {
  path.clear();
  return JsonWalk(text, path, visitor).ReadAll();
}

void AppendUnescapedJson(std::string& out, std::string_view text) {
  while (text.find('\\') != std::string_view::npos) {
    out += TakeUntil(text, '\\');
    if (!AppendEscape(out, text)) out += '\\';
  }
  out += text;
}

}  // namespace footfall::importer
