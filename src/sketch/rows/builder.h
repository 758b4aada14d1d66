#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "sketch/rows/numbering.h"
#include "sketch/rows/segment.h"
#include "sketch/rows/visit.h"

namespace footfall::rows {

// Makes one segment of visits and other segments, joining the rows that have the same values. It is
// fine if they all are. It refers to their bytes.
class Builder {
 public:
  // Those who come first get the room. Later values become (other), and later rows are left out.
  explicit Builder(Limits limits = kNoLimits) : limits_(limits), rows_(0, limits.rows) {}

  // They must be sound, and eight more bytes must be readable after them.
  void AddVisits(std::string_view bytes);
  void AddSegments(std::span<const SegmentBytes> segments);

  // False if a row or a dimension has been left out.
  bool is_whole() const { return is_whole_; }
  // Whether a limit has changed anything.
  bool has_cut() const { return has_other_ || !is_whole_; }
  // Call it once.
  SegmentBytes Build();

 private:
  // A row's labels in ascending order and then zeros. Each is its dimension's index and its id.
  using RowKey = std::array<std::uint32_t, kMaxLabels>;
  static constexpr int kIdBits = 27;
  static_assert(kMaxDimensions <= 1 << (32 - kIdBits));

  void ExpectRows(std::size_t count);
  void AddSegment(const Segment& segment);
  // Empty if there is no room for another.
  std::optional<std::uint32_t> IndexOf(std::string_view dimension);
  std::uint32_t IdOf(std::uint32_t dimension, std::string_view value);
  void AddRow(const RowKey& key, std::uint64_t views, RegisterList registers);
  // With a ListUnion or a FineUnion.
  template <typename Union>
  void JoinPieces();

  const Limits limits_;
  std::size_t expected_values_ = 0;  // Of a dimension, to spare its table from growing.
  bool is_whole_ = true;
  bool has_other_ = false;
  SegmentDraft draft_;
  std::vector<Numbering> values_;  // By dimension. A value's number is its id less kFirstValueId.
  Numbering rows_;
  std::vector<RowKey> row_keys_;
  std::vector<GroupedList> pieces_;  // By row.
};

SegmentBytes MergeSegments(std::span<const SegmentBytes> segments);

}  // namespace footfall::rows
