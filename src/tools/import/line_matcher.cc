#include "tools/import/line_matcher.h"

#include <algorithm>
#include <array>
#include <bit>

#include "sketch/hll/register.h"

namespace footfall::importer {
namespace {

std::uint64_t Extended(std::uint64_t digest, std::uint64_t line) {
  const std::array words = {digest, line};
  return hll::Murmur({reinterpret_cast<const char*>(words.data()), sizeof words});
}

}  // namespace

bool LineMatcher::IsStartOfAnother(std::uint64_t line) const {
  return base_ && base_lines_ == own_.lines && candidates_.empty() && line != own_.first_line &&
         std::ranges::count(*known_, line, &rows::Bookmark::first_line) > 0;
}

bool LineMatcher::Add(std::uint64_t line, bool has_line_ending) {
  if (own_.lines++ == 0) {
    own_.first_line = line;
    for (std::size_t index = 0; index < known_->size(); ++index) {
      if ((*known_)[index].first_line == line) candidates_.push_back(index);
    }
  }
  const std::uint64_t before = own_.digest;
  const std::uint64_t after = Extended(before, line);
  own_.ends_open = !has_line_ending;
  if (has_line_ending) own_.digest = after;
  const bool is_checkpoint = has_line_ending && std::has_single_bit(own_.lines);
  if (is_checkpoint) own_.checkpoints.push_back(static_cast<std::uint32_t>(after));

  bool matches = false;
  std::erase_if(candidates_, [&](std::size_t index) {
    const rows::Bookmark& known = (*known_)[index];
    if (known.lines > own_.lines) {
      const std::size_t count = own_.checkpoints.size();
      return is_checkpoint && count <= known.checkpoints.size() &&
             known.checkpoints[count - 1] != own_.checkpoints.back();
    }
    if (known.digest != (known.ends_open ? before : after))
      return has_line_ending;  // Or it is half written.
    SetBase(index);
    return matches = true;
  });
  return matches;
}

}  // namespace footfall::importer
