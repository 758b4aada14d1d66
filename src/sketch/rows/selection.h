// The rows of some tables that pass a filter. They are visits that had all of their values at once,
// so a filtered count is a union of rows, and never an intersection of sketches.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sketch/fine/set.h"
#include "sketch/rows/contents.h"
#include "sketch/rows/segment.h"

namespace footfall::rows {

// A row passes if its value for the dimension is one of `values`, or matches one of `globs`. No
// glob matches (none) or (other).
struct Condition {
  std::string_view dimension;
  std::vector<std::string_view> values;
  std::vector<std::string_view> globs;
};
// All must hold. Each is on another dimension.
using Filter = std::vector<Condition>;

// A table, as a read has taken it.
struct Source {
  Contents contents;
  // A day that has a value has all of that value's visits. A roll-up may have some under (other).
  bool is_roll_up = false;
  bool counts_views = true;  // False if other sources have the same views.
  bool wants_fine = false;   // Whether its series has high precision.
};

class Selection {
 public:
  // One segment.
  struct Part {
    // Calls `visit(row)` for those that pass, in order.
    template <typename Visitor>
    void ForEachRow(Visitor visit) const {
      if (chosen) {
        for (const std::uint32_t row : *chosen) visit(row);
      } else {
        for (std::size_t row = 0, end = segment.row_count(); row < end; ++row) visit(row);
      }
    }
    std::size_t row_count() const { return chosen ? chosen->size() : segment.row_count(); }

    Segment segment;
    const Source* source;
    std::optional<std::vector<std::uint32_t>> chosen;  // Empty if there is no filter.
  };

  Selection(std::vector<Source> sources, const Filter& filter);
  Selection(const Selection&) = delete;

  // Those of one source are next to each other.
  std::span<const Part> parts() const { return parts_; }
  // Whether some visits that should have passed may be under (other).
  bool is_in_doubt() const { return is_in_doubt_; }
  // Whether the rows are all counted at high precision.
  bool is_fine() const;

  // Raises `ranks` to the rows' visitors, and returns their views.
  std::uint64_t AddUp(hll::Ranks& ranks) const;
  // The same visitors, if it is fine.
  fine::Set FineVisitors() const;
  // The number of values that each dimension has, apart from (none) and (other). It does not heed
  // the filter.
  std::map<std::string, std::size_t> CountValues() const;

 private:
  void Apply(const Filter& filter, std::span<Part> parts);

  std::vector<Source> sources_;
  std::vector<Part> parts_;
  bool is_in_doubt_ = false;
};

}  // namespace footfall::rows
