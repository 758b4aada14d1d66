#include "base/glob.h"

#include <algorithm>
#include <cstddef>

namespace footfall {
namespace {

// Consumes a set from `pattern`, which starts after the `[`. An unclosed set runs to the end.
bool ConsumeSet(std::string_view& pattern, char c) {
  const bool negated = pattern.starts_with('^');
  if (negated) pattern.remove_prefix(1);
  bool found = false;
  while (!pattern.empty() && pattern[0] != ']') {
    if (pattern[0] == '\\' && pattern.size() >= 2) {
      found |= pattern[1] == c;
      pattern.remove_prefix(2);
    } else if (pattern.size() >= 3 && pattern[1] == '-') {
      found |= std::min(pattern[0], pattern[2]) <= c && c <= std::max(pattern[0], pattern[2]);
      pattern.remove_prefix(3);
    } else {
      found |= pattern[0] == c;
      pattern.remove_prefix(1);
    }
  }
  if (!pattern.empty()) pattern.remove_prefix(1);
  return found != negated;
}

// Consumes one element other than `*`, and says whether it stands for `c`.
bool ConsumeElement(std::string_view& pattern, char c) {
  char first = pattern[0];
  pattern.remove_prefix(1);
  if (first == '?') return true;
  if (first == '[') return ConsumeSet(pattern, c);
  if (first == '\\' && !pattern.empty()) {
    first = pattern[0];
    pattern.remove_prefix(1);
  }
  return first == c;
}

}  // namespace

bool GlobMatches(std::string_view pattern, std::string_view text) {
  // Only the latest star ever needs to take more text: earlier ones could only delay a match.
  bool seen_star = false;
  std::string_view pattern_after_star;
  std::string_view text_after_star;
  while (!text.empty()) {
    if (pattern.starts_with('*')) {
      pattern.remove_prefix(1);
      if (pattern.empty()) return true;
      seen_star = true;
      pattern_after_star = pattern;
      text_after_star = text;
    } else if (!pattern.empty() && ConsumeElement(pattern, text[0])) {
      text.remove_prefix(1);
    } else if (seen_star) {
      text_after_star.remove_prefix(1);
      pattern = pattern_after_star;
      text = text_after_star;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*') == std::string_view::npos;
}

}  // namespace footfall
