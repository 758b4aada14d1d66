#pragma once

#include <optional>
#include <span>
#include <vector>

#include <absl/container/inlined_vector.h>

namespace footfall::series {

// The counters that hold one part of a day's views, by Span::number: a week, a month and all time
// at most.
struct Holders {
  absl::InlinedVector<int, 3> counters;
  bool may_be_left_out = false;  // The part is known to be empty.

  bool operator==(const Holders&) const = default;
};

// Views add up, so a day must not count in both its week and its month. This chooses counters so
// that each part is in exactly one of them, and none is `excluded`. Empty if there is no such
// choice.
std::optional<std::vector<int>> DisjointCover(std::span<const Holders> parts,
                                              std::span<const int> excluded);

}  // namespace footfall::series
