#include "server/scripting/pattern_matcher.h"

#include <algorithm>
#include <cstdint>

#include <absl/strings/ascii.h>

#include "base/check.h"
#include "server/scripting/binding.h"

namespace footfall::scripting {
namespace {

// Matching recurses once for each of these.
constexpr std::string_view kRepetitions = "?*+-";
constexpr int kMaxRepetitions = 5000;
constexpr std::size_t kStepsPerCharge = 100;

bool IsRepetition(char c) { return std::ranges::find(kRepetitions, c) != kRepetitions.end(); }

// Empty if the letter names no class.
std::optional<bool> IsInNamedClass(char letter, unsigned char c) {
  // clang-format off
  switch (letter) {
    case 'a': return absl::ascii_isalpha(c);
    case 'c': return absl::ascii_iscntrl(c);
    case 'd': return absl::ascii_isdigit(c);
    case 'l': return absl::ascii_islower(c);
    case 'p': return absl::ascii_ispunct(c);
    case 's': return absl::ascii_isspace(c);
    case 'u': return absl::ascii_isupper(c);
    case 'w': return absl::ascii_isalnum(c);
    case 'x': return absl::ascii_isxdigit(c);
    case 'z': return c == 0;
    default: return std::nullopt;
  }
  // clang-format on
}

// `name` follows a `%`. A capital stands for the complement, and what names no class for itself.
bool IsInClass(unsigned char name, unsigned char c) {
  const std::optional<bool> inside = IsInNamedClass(absl::ascii_tolower(name), c);
  return inside ? *inside != absl::ascii_isupper(name) : name == c;
}

// `set` has its brackets.
bool IsInSet(std::string_view set, unsigned char c) {
  const bool negated = set[1] == '^';
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(set[i]); };
  bool found = false;
  for (std::size_t i = negated ? 2 : 1; !found && i + 1 < set.size(); ++i) {
    if (set[i] == '%') {
      found = IsInClass(byte(++i), c);
    } else if (set[i + 1] == '-' && i + 3 < set.size()) {
      found = byte(i) <= c && c <= byte(i + 2);
      i += 2;
    } else {
      found = byte(i) == c;
    }
  }
  return found != negated;
}

}  // namespace

PatternMatcher::PatternMatcher(lua_State* lua, std::string_view text, std::string_view pattern)
    : lua_(lua), text_(text), pattern_(pattern.substr(0, pattern.find('\0'))) {
  Charge(pattern_.size());
  if (pattern_.size() > kMaxRepetitions &&
      std::ranges::count_if(pattern_, IsRepetition) > kMaxRepetitions) {
    Fail("pattern too complex");
  }
}

std::optional<std::size_t> PatternMatcher::MatchAt(std::size_t start) {
  start_ = start;
  capture_count_ = 0;
  return Match(start, pattern_) ? std::optional(end_) : std::nullopt;
}

void PatternMatcher::PushCapture(int index) const {
  if (index == 0 && capture_count_ == 0) return PushString(lua_, matched());
  if (index >= capture_count_) Fail("invalid capture index");
  const auto [kind, start, end] = captures_[index];
  if (kind == Capture::kOpen) Fail("unfinished capture");
  if (kind == Capture::kPosition) return lua_pushinteger(lua_, static_cast<lua_Integer>(start + 1));
  PushString(lua_, text_.substr(start, end - start));
}

int PatternMatcher::PushCaptures() const {
  const int count = std::max(capture_count_, 1);
  luaL_checkstack(lua_, count, "too many captures");
  for (int index = 0; index < count; ++index) PushCapture(index);
  return count;
}

bool PatternMatcher::Match(std::size_t at, std::string_view rest) {
  Charge(1);
  for (bool passed = true; passed;) {
    if (rest.empty() || rest == "$") {
      end_ = at;
      return rest.empty() || at == text_.size();
    }
    if (rest[0] == '(') return OpenCapture(at, rest.substr(1));
    if (rest[0] == ')') return CloseCapture(at, rest.substr(1));

    const char escaped = rest[0] == '%' && rest.size() > 1 ? rest[1] : '\0';
    if (escaped == 'b') {
      passed = PassBalanced(at, rest);
    } else if (escaped == 'f') {
      passed = PassFrontier(at, rest);
    } else if (absl::ascii_isdigit(escaped)) {
      passed = PassBackReference(at, rest);
    } else {
      const std::string_view single = TakeSingle(rest);
      if (rest.starts_with('?')) return MatchMost(at, single, 0, 1, rest.substr(1));
      if (rest.starts_with('*')) return MatchMost(at, single, 0, SIZE_MAX, rest.substr(1));
      if (rest.starts_with('+')) return MatchMost(at, single, 1, SIZE_MAX, rest.substr(1));
      if (rest.starts_with('-')) return MatchFewest(at, single, rest.substr(1));
      passed = Accepts(single, at++);
    }
  }
  return false;
}

bool PatternMatcher::OpenCapture(std::size_t at, std::string_view rest) {
  if (capture_count_ == std::ssize(captures_)) Fail("too many captures");
  const bool is_position = rest.starts_with(')');
  captures_[capture_count_++] = {is_position ? Capture::kPosition : Capture::kOpen, at, at};
  if (Match(at, rest.substr(is_position ? 1 : 0))) return true;
  --capture_count_;
  return false;
}

bool PatternMatcher::CloseCapture(std::size_t at, std::string_view rest) {
  int index = capture_count_ - 1;
  while (index >= 0 && captures_[index].kind != Capture::kOpen) --index;
  if (index < 0) Fail("invalid pattern capture");
  captures_[index].kind = Capture::kClosed;
  captures_[index].end = at;
  if (Match(at, rest)) return true;
  captures_[index].kind = Capture::kOpen;
  return false;
}

bool PatternMatcher::MatchMost(std::size_t at, std::string_view single, std::size_t fewest,
                               std::size_t most, std::string_view rest) {
  std::size_t count = 0;
  while (count < most && Accepts(single, at + count)) ++count;
  for (std::size_t tries = count + 1 - fewest; tries > 0; --tries, --count) {
    if (Match(at + count, rest)) return true;
  }
  return false;
}

bool PatternMatcher::MatchFewest(std::size_t at, std::string_view single, std::string_view rest) {
  while (!Match(at, rest)) {
    if (!Accepts(single, at++)) return false;
  }
  return true;
}

// %bxy
bool PatternMatcher::PassBalanced(std::size_t& at, std::string_view& rest) {
  if (rest.size() < 4) Fail("unbalanced pattern");
  const char opener = rest[2];
  const char closer = rest[3];
  rest.remove_prefix(4);
  if (!text_.substr(at).starts_with(opener)) return false;
  std::size_t depth = 1;
  for (++at; depth > 0 && at < text_.size(); ++at) {
    Charge(1);
    if (text_[at] == closer) {
      --depth;
    } else if (text_[at] == opener) {
      ++depth;
    }
  }
  return depth == 0;
}

// %f[set]. Beyond either end of the text is a zero byte.
bool PatternMatcher::PassFrontier(std::size_t at, std::string_view& rest) {
  rest.remove_prefix(2);
  if (!rest.starts_with('[')) Fail("missing '[' after '%f' in pattern");
  const std::string_view set = TakeSingle(rest);
  Charge(set.size());
  return !IsInSet(set, at > 0 ? text_[at - 1] : '\0') &&
         IsInSet(set, at < text_.size() ? text_[at] : '\0');
}

// %1 to %9
bool PatternMatcher::PassBackReference(std::size_t& at, std::string_view& rest) {
  const int index = rest[1] - '1';
  rest.remove_prefix(2);
  if (index < 0 || index >= capture_count_ || captures_[index].kind == Capture::kOpen) {
    Fail("invalid capture index");
  }
  const auto [kind, start, end] = captures_[index];
  Charge(1 + (end - start) / kBytesPerInstruction);
  const bool repeats = text_.substr(at).starts_with(text_.substr(start, end - start));
  at += end - start;
  return repeats && kind == Capture::kClosed;
}

std::string_view PatternMatcher::TakeSingle(std::string_view& rest) {
  std::size_t size = 1;
  if (rest[0] == '%') {
    if (++size > rest.size()) Fail("malformed pattern (ends with '%')");
  } else if (rest[0] == '[') {
    // A set is never empty, so its first member may be a `]`.
    const std::size_t first = rest.starts_with("[^") ? 2 : 1;
    std::size_t last = first;
    while (last < rest.size() && (last == first || rest[last] != ']')) {
      last += rest[last] == '%' ? 2 : 1;
    }
    if (last >= rest.size()) Fail("malformed pattern (missing ']')");
    size = last + 1;
    Charge(size);
  }
  const std::string_view single = rest.substr(0, size);
  rest.remove_prefix(size);
  return single;
}

bool PatternMatcher::Accepts(std::string_view single, std::size_t at) {
  Charge(single.size());
  if (at >= text_.size()) return false;
  if (single[0] == '[') return IsInSet(single, text_[at]);
  if (single[0] == '%') return IsInClass(single[1], text_[at]);
  return single[0] == '.' || single[0] == text_[at];
}

void PatternMatcher::Charge(std::size_t steps) {
  uncharged_steps_ += steps;
  if (uncharged_steps_ < kStepsPerCharge) return;
  CountInstructions(lua_, uncharged_steps_);
  uncharged_steps_ = 0;
}

void PatternMatcher::Fail(const char* message) const {
  luaL_error(lua_, "%s", message);
  CheckFailed("luaL_error does not return", __FILE__, __LINE__);
}

}  // namespace footfall::scripting
