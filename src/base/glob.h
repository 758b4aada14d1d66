// Redis's glob dialect: `*`, `?`, `[abc]`, `[^a-c]`, and `\` to escape.
#pragma once

#include <cstddef>
#include <string_view>

namespace footfall {

inline constexpr std::size_t kMaxGlobPart = 256;

// It neither recurses nor allocates.
bool GlobMatches(std::string_view pattern, std::string_view text);

// Whether the pattern has more than kMaxGlobPart of any of these: bytes in a set, stars in a row,
// or elements between two stars, unless those are all plain bytes. Any other pattern is matched in
// time proportional to the text's length, however long it is itself.
bool GlobIsTooComplex(std::string_view pattern);
inline constexpr std::string_view kGlobTooComplex = "ERR pattern is too complex";

}  // namespace footfall
