// The rows of one day or roll-up, as a log-structured merge tree. A visit is only appended. Every
// few thousand visits are packed into a segment, and Tidy has segments merged as they pile up.
//
// Its bytes are visits, segments and bookmarks in any order, the byte "I" if it is not whole, and
// "N" if it lacks views. So the bytes of two tables, one after the other, are their union, and
// APPEND can carry any addition.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "sketch/hll/registers.h"
#include "sketch/rows/admission.h"
#include "sketch/rows/bookmark.h"
#include "sketch/rows/contents.h"
#include "sketch/rows/visit.h"

namespace footfall::rows {

class Table {
 public:
  Table() = default;
  // The copy is for saving, and takes no visits.
  Table(const Table& other)
      : contents_(other.contents_),
        bookmarks_(other.bookmarks_),
        segment_bytes_(other.segment_bytes_) {}
  Table& operator=(const Table&) = delete;

  const Contents& contents() const { return contents_; }
  const Bookmarks& bookmarks() const { return bookmarks_; }
  // The union of all rows.
  const hll::Registers& visitors() const { return visitors_; }
  std::uint64_t views() const { return views_; }
  std::size_t allocated_bytes() const;

  std::size_t size_bytes() const;
  void CopyTo(std::span<char> out) const;
  std::string Encode() const;
  // Accepts untrusted bytes. If they are damaged it takes those before the damage, is no longer
  // whole, and returns false.
  bool Append(std::string_view bytes);

  // Whether it would then have no more than kMaxDimensions.
  bool HasRoomForDimensions(const Visit& visit) const;

  // These two return the bytes whose Append would do the same. They last until the next change.

  // A value past the limit becomes (other), in `visit` too, as does any new one of that dimension
  // from then on. A row past the limit is left out.
  std::string_view Add(Visit& visit, Limits limits);
  std::string_view NoteVisitorsInNoRow();

  // `appended`, unless it is null, gets the bytes whose Append would do the same. It may then be
  // over the limits, which takes long to find out: see TakeLimitsToCheck.
  void Merge(const Table& other, Limits limits, std::string* appended = nullptr);
  // Those of a Merge that may have passed them, once.
  std::optional<Limits> TakeLimitsToCheck() {
    if (limits_to_check_) PackVisitsIfAtLeast(1);
    return std::exchange(limits_to_check_, std::nullopt);
  }

  // For a check that could not be finished.
  void CheckLimitsLater(Limits limits) { limits_to_check_ = limits; }

  // For a table that an import is making.
  void NoteNoViews() { contents_.has_views = false; }
  void AddBookmark(const Bookmark& bookmark) { bookmarks_.Add(bookmark); }
  // Packs it, unless it is small, and merges what has piled up.
  void Compact();

  // A Redis that follows only ever appends. This counts such bytes, and is true, once, when they
  // are so many that it should be sent the packed table instead.
  bool IsWorthSendingWhole(std::size_t appended_bytes);

  // Call it now and then, with the steady time. It gives the segments that are worth merging, which
  // needs no lock. Replace then takes the result, if the table still has them.
  std::vector<SegmentBytes> Tidy(std::int64_t now_ms);
  bool Replace(std::span<const SegmentBytes> segments, SegmentBytes merged);
  // After a Replace by a segment that was cut down to limits.
  void ForgetWhatItHas() { admission_ = {}; }

 private:
  struct DimensionSize {
    std::string name;
    std::size_t most_values = 0;  // A value counts once for each segment and visit that has it.
    bool has_other = false;
  };

  // Upper bounds.
  struct Sizes {
    DimensionSize& Of(std::string_view dimension);
    void Add(const Visit& visit);
    void Add(const Segment& segment);

    std::vector<DimensionSize> dimensions;
    std::size_t most_rows = 0;
  };

  // Its marks and bookmarks.
  std::string Trailer() const;
  void MergeRowsOf(const Table& other, Limits limits);
  void CountVisit(const Visit& visit);
  void PackVisitsIfAtLeast(std::size_t bytes);
  void AppendSegment(std::string_view bytes);
  // Of the segments from that one on, and of the visits.
  void Recount(std::size_t first_segment = 0);

  Contents contents_;
  Bookmarks bookmarks_;
  std::size_t segment_bytes_ = 0;
  hll::Registers visitors_;
  std::uint64_t views_ = 0;
  Sizes segment_sizes_;
  Sizes sizes_;  // With the visits.
  Admission admission_;
  std::optional<Limits> limits_to_check_;
  std::size_t appended_bytes_ = 0;
  std::optional<std::int64_t> quiet_since_ms_;
};

}  // namespace footfall::rows
