// Rows packed into columns. A row is one combination of values, with its views and its sketch. A
// segment never changes, and is the same bytes in memory and on disk:
//
//    bytes  field
//        1  "S", or "F" if its lists are fine
//        6  the size of the whole segment
//        4  the number of rows
//        1  the number of dimensions
//   column  each row's views
//   column  the count of each row's RegisterList
//           for each dimension:
//             1 and that many  its name
//             4                the number of its values. The first two are (none) and (other)
//             1                1 if any row has (other), or else 0
//             column           each value's bucket
//             column           where each value ends in the text
//                              the text of the values
//             column           the position of each row's value
//           the rows' RegisterLists
//        8  zeros
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sketch/rows/bytes.h"
#include "sketch/rows/register_list.h"

namespace footfall::rows {

using SegmentBytes = std::shared_ptr<const std::string>;

inline constexpr std::uint32_t kNoneId = 0;
inline constexpr std::uint32_t kOtherId = 1;
inline constexpr std::uint32_t kFirstValueId = 2;

// One dimension of a segment. A value's id is its position.
struct Dimension {
  std::string_view ValueOf(std::size_t id) const {
    const std::size_t begin = id == 0 ? 0 : ends[id - 1];
    return {text.data() + begin, ends[id] - begin};
  }

  std::string_view name;
  std::size_t value_count = 0;
  bool has_other = false;
  Column buckets;  // By id.
  Column ends;     // The same.
  std::string_view text;
  Column ids;  // By row.
};

// What a segment is made from.
struct SegmentDraft {
  struct Values {
    std::string_view dimension;
    std::vector<std::string_view> by_id;
    std::vector<std::uint32_t> ids;  // By row.
  };

  SegmentBytes Encode() const;

  std::vector<std::uint64_t> views;
  std::vector<std::uint32_t> register_counts;
  std::vector<Values> dimensions;
  std::string registers;
  bool is_fine = true;
};

// It refers to the bytes.
class Segment {
 public:
  static constexpr char kTag = 'S';
  static constexpr char kFineTag = 'F';

  // Takes one from the front of untrusted bytes, and checks all of it.
  static std::optional<std::string_view> Take(std::string_view& bytes);
  // They must be sound.
  explicit Segment(std::string_view bytes);

  bool is_fine() const { return is_fine_; }
  std::size_t row_count() const { return row_count_; }
  const Column& views() const { return views_; }
  const Column& register_counts() const { return register_counts_; }
  std::span<const Dimension> dimensions() const { return dimensions_; }
  // If it has no such dimension, one in which every row is (none).
  const Dimension& DimensionNamed(std::string_view name) const;

  // Calls `visit(row, RegisterList)`.
  template <typename Visitor>
  void ForEachRow(Visitor visit) const {
    const Column counts = register_counts_;
    RegisterList list{registers_.data(), 0, is_fine_};
    for (std::size_t row = 0, end = row_count_; row < end; ++row) {
      list = {list.bytes + list.size_bytes(), counts[row], list.is_fine};
      visit(row, list);
    }
  }

  // Finds the lists of rows that are asked for in ascending order.
  class ListFinder {
   public:
    explicit ListFinder(const Segment& segment)
        : counts_(segment.register_counts_),
          list_{segment.registers_.data(), 0, segment.is_fine_} {}

    RegisterList operator()(std::size_t row) {
      RegisterList list = list_;
      for (std::size_t next = next_row_; next <= row; ++next)
        list = {list.bytes + list.size_bytes(), counts_[next], list.is_fine};
      next_row_ = row + 1;
      return list_ = list;
    }

   private:
    const Column counts_;
    RegisterList list_;  // Of the row before the next.
    std::size_t next_row_ = 0;
  };

 private:
  bool IsSound() const;

  bool is_framed_ = false;  // Every column lies inside the bytes.
  bool is_fine_ = false;
  std::size_t row_count_ = 0;
  Column views_;
  Column register_counts_;
  std::vector<Dimension> dimensions_;
  std::string_view registers_;
};

}  // namespace footfall::rows
