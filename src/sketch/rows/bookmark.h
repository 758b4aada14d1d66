// How many of one file's lines of one day an import has counted. Bookmarks are kept in the table of
// rows, so they change in the same step as the data, and go wherever it goes. One is stored as:
//
//   bytes  field
//       1  "B"
//       4  day
//       8  first_line
//       2  ordinal
//       8  choices
//       6  lines
//       6  lines_before
//       6  views
//       8  digest
//       1  ends_open
//          checkpoints, and then sample: a byte for their number, and four for each
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace footfall::rows {

struct Bookmark {
  static constexpr char kTag = 'B';
  using Id = std::tuple<std::uint32_t, std::uint64_t, std::uint16_t>;

  // Takes one from the front of untrusted bytes.
  static std::optional<Bookmark> Take(std::string_view& bytes);
  std::string Encode() const;
  Id id() const { return {day, first_line, ordinal}; }

  std::uint32_t day = 0;           // Its number.
  std::uint64_t first_line = 0;    // A hash, as is all that stands for lines here.
  std::uint16_t ordinal = 0;       // Tells apart files that begin with the same line.
  std::uint64_t choices = 0;       // A hash of the filters and other flags that decide what counts.
  std::uint64_t lines = 0;         // Counted or left out.
  std::uint64_t lines_before = 0;  // Those of the bookmark that this one replaced.
  std::uint64_t views = 0;
  std::uint64_t digest = 0;  // Of all the lines, in order.
  bool ends_open = false;  // The last had no line ending, so it may grow, and is not in the digest.
  std::vector<std::uint32_t> checkpoints;  // Of the first 1, 2, 4... lines, for a shorter copy.
  std::vector<std::uint32_t> sample;       // The lowest few of the counted lines.
};

// Of those with the same id, it keeps the one with the most lines.
class Bookmarks {
 public:
  void Add(const Bookmark& bookmark);
  void Add(const Bookmarks& other);
  // Only those of that day.
  void Add(const Bookmarks& other, std::uint32_t day);

  std::vector<Bookmark> List() const;
  std::string Encode() const;
  std::size_t size_bytes() const { return size_bytes_; }

 private:
  struct Stored {
    std::uint64_t lines = 0;
    std::string bytes;
  };

  void Add(const Bookmark::Id& id, const Stored& stored);

  std::map<Bookmark::Id, Stored> by_id_;
  std::size_t size_bytes_ = 0;
};

}  // namespace footfall::rows
