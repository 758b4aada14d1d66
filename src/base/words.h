#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace footfall {

// Splits a line at white space, with redis-cli's quoting: "..." understands \n, \r, \t, \a, \b and
// \xNN, and '...' understands only \'. Fails if a quote is not closed, or is followed by more text.
std::optional<std::vector<std::string>> SplitWords(std::string_view line);

// The word in double quotes, as one line of printable ASCII that SplitWords reads back.
std::string QuoteWord(std::string_view word);

}  // namespace footfall
