// Small pieces of text, as logs and spreadsheets write them.
#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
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

// The index of the first quote from `from` on that no backslash escapes, or npos.
constexpr std::size_t FindQuote(std::string_view text, std::size_t from = 0) {
  for (std::size_t at = from; (at = text.find('"', at)) != std::string_view::npos; ++at) {
    std::size_t run = at;
    while (run > from && text[run - 1] == '\\') --run;
    if ((at - run) % 2 == 0) return at;
  }
  return std::string_view::npos;
}

// Consumes one of a log line's values, and the spaces after it. The value is a word, or whatever
// is in double quotes, with its escapes left as they are. A quote that is never closed runs to the
// end.
constexpr std::string_view TakeLogValue(std::string_view& text) {
  std::string_view value;
  if (Take(text, '"')) {
    std::size_t end = FindQuote(text);
    while (end < text.size() - 1 && text[end + 1] != ' ') end = FindQuote(text, end + 1);
    value = text.substr(0, end);
    text.remove_prefix(std::min(value.size() + 1, text.size()));
  } else {
    value = TakeUntil(text, ' ');
  }
  while (Take(text, ' ')) continue;
  return value;
}

// Consumes `count` hexadecimal digits, if `text` starts with them.
inline std::optional<unsigned> TakeHex(std::string_view& text, std::size_t count) {
  unsigned value = 0;
  if (text.size() < count) return std::nullopt;
  const char* end = text.data() + count;
  if (std::from_chars(text.data(), end, value, 16).ptr != end) return std::nullopt;
  text.remove_prefix(count);
  return value;
}

// Whether a value is empty, or a word for that.
constexpr bool MeansNothing(std::string_view value) {
  constexpr std::string_view kWords[] = {"", "-", "null", "\\N", "n/a", "#n/a"};
  return value.size() <= 4 &&
         std::ranges::any_of(kWords, [&](auto word) { return EqualsIgnoringCase(value, word); });
}

}  // namespace footfall::importer
