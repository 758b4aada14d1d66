// Small pieces of text, as logs and spreadsheets write them.
#pragma once

#include <algorithm>
#include <string_view>

#include "base/text.h"
#include "data/calendar/digits.h"

namespace footfall::importer {

using calendar::CountLeadingDigits;
using calendar::IsDigit;
using calendar::Take;
using calendar::TakeDigits;

constexpr bool IsLetter(char c) { return ToLower(c) >= 'a' && ToLower(c) <= 'z'; }

constexpr bool IsNumber(std::string_view text) {
  return !text.empty() && CountLeadingDigits(text) == text.size();
}

// Consumes `word`, in any letter case, if `text` starts with it.
constexpr bool TakeWord(std::string_view& text, std::string_view word) {
  if (text.size() < word.size()) return false;
  for (std::size_t i = 0; i < word.size(); ++i) {
    if (ToLower(text[i]) != ToLower(word[i])) return false;
  }
  text.remove_prefix(word.size());
  return true;
}

// Without the spaces, tabs and no-break spaces at its ends.
constexpr std::string_view Trim(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  const auto is_visible = [](signed char c) { return c > ' '; };
  if (text.empty() || (is_visible(text.front()) && is_visible(text.back()))) return text;
  while (Take(text, ' ') || Take(text, '\t') || TakeWord(text, kNoBreakSpace)) continue;
  while (text.ends_with(' ') || text.ends_with('\t') || text.ends_with(kNoBreakSpace)) {
    text.remove_suffix(text.ends_with(kNoBreakSpace) ? kNoBreakSpace.size() : 1);
  }
  return text;
}

// Consumes the text up to the first `separator`, or all of it, and the separator too.
constexpr std::string_view TakeUntil(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

// Consumes one of a log line's values, and the spaces after it. The value is a word, or whatever
// is in double quotes, with its escapes left as they are. A quote that is never closed runs to the
// end.
constexpr std::string_view TakeLogValue(std::string_view& text) {
  std::string_view value;
  if (Take(text, '"')) {
    std::size_t end = 0;
    for (; end < text.size(); end += text[end] == '\\' ? 2 : 1) {
      if (text[end] == '"' && (end + 1 == text.size() || text[end + 1] == ' ')) break;
    }
    value = text.substr(0, end);
    text.remove_prefix(std::min(end + 1, text.size()));
  } else {
    value = TakeUntil(text, ' ');
  }
  while (Take(text, ' ')) continue;
  return value;
}

}  // namespace footfall::importer
