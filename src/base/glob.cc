#include "base/glob.h"

#include <algorithm>
#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <cstring>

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

// The elements up to the next star. Each stands for one byte of text.
struct GlobPart {
  std::string_view pattern;
  std::size_t length = 0;
  bool is_plain = true;
};

// Stops early once it is longer than `max_length`.
GlobPart ConsumePart(std::string_view& pattern, std::size_t max_length) {
  GlobPart part{.pattern = pattern};
  for (; !pattern.empty() && pattern[0] != '*' && part.length <= max_length; ++part.length) {
    part.is_plain &= pattern[0] != '?' && pattern[0] != '[' && pattern[0] != '\\';
    ConsumeElement(pattern, 0);
  }
  part.pattern.remove_suffix(pattern.size());
  return part;
}

std::size_t ConsumeStars(std::string_view& pattern) {
  const std::size_t count = std::min(pattern.find_first_not_of('*'), pattern.size());
  pattern.remove_prefix(count);
  return count;
}

// Consumes the elements up to the next star, and the start of the text that they stand for.
bool ConsumeMatch(std::string_view& pattern, std::string_view& text) {
  for (; !pattern.empty() && pattern[0] != '*'; text.remove_prefix(1)) {
    if (text.empty() || !ConsumeElement(pattern, text[0])) return false;
  }
  return true;
}

bool StartsWithPart(std::string_view text, GlobPart part) {
  return ConsumeMatch(part.pattern, text);
}

// Follows all the matches in progress at once, with a bit for each element ("shift-and").
std::size_t FindByBits(std::string_view text, const GlobPart& part) {
  using Elements = std::bitset<kMaxGlobPart>;
  const std::size_t followed = std::min(part.length, kMaxGlobPart);
  std::array<Elements, 256> accepting;  // For each byte, worked out when it is first seen.
  std::bitset<256> seen;
  Elements reached;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<std::uint8_t>(text[i]);
    if (!seen[byte]) {
      seen.set(byte);
      std::string_view elements = part.pattern;
      for (std::size_t each = 0; each < followed; ++each) {
        accepting[byte][each] = ConsumeElement(elements, text[i]);
      }
    }
    reached = (reached << 1).set(0) & accepting[byte];
    const std::size_t start = i + 1 - followed;
    if (reached[followed - 1] && StartsWithPart(text.substr(start), part)) return start;
  }
  return std::string_view::npos;
}

// The first place where `part` matches. It is neither empty nor longer than the text.
std::size_t FindPart(std::string_view text, const GlobPart& part) {
  if (part.is_plain) {
    const void* found = memmem(text.data(), text.size(), part.pattern.data(), part.length);
    return found == nullptr ? text.npos : static_cast<const char*>(found) - text.data();
  }
  constexpr std::size_t kStepsWorthATable = 4096;
  const std::size_t starts = text.size() - part.length + 1;
  if (starts * part.pattern.size() > kStepsWorthATable) return FindByBits(text, part);
  for (std::size_t start = 0; start < starts; ++start) {
    if (StartsWithPart(text.substr(start), part)) return start;
  }
  return std::string_view::npos;
}

}  // namespace

// The first part is tied to the text's start and the last to its end. Each of the others may take
// its earliest place, which leaves the most for the rest, so nothing is ever tried again.
bool GlobMatches(std::string_view pattern, std::string_view text) {
  if (!ConsumeMatch(pattern, text)) return false;
  while (ConsumeStars(pattern) > 0) {
    const GlobPart part = ConsumePart(pattern, text.size());
    if (part.length > text.size()) return false;
    if (pattern.empty()) return StartsWithPart(text.substr(text.size() - part.length), part);
    const std::size_t start = FindPart(text, part);
    if (start == std::string_view::npos) return false;
    text.remove_prefix(start + part.length);
  }
  return text.empty();
}

bool GlobIsTooComplex(std::string_view pattern) {
  for (std::string_view rest = pattern; !rest.empty();) {
    const std::size_t size = rest.size();
    if (ConsumeStars(rest) == 0) ConsumeElement(rest, 0);
    if (size - rest.size() > kMaxGlobPart) return true;
  }
  ConsumePart(pattern, SIZE_MAX);
  while (ConsumeStars(pattern) > 0) {
    const GlobPart part = ConsumePart(pattern, SIZE_MAX);
    if (!pattern.empty() && !part.is_plain && part.length > kMaxGlobPart) return true;
  }
  return false;
}

}  // namespace footfall
