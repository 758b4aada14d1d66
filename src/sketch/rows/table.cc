#include "sketch/rows/table.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

#include "base/short_text.h"
#include "sketch/rows/builder.h"

namespace footfall::rows {
namespace {

constexpr std::string_view kIncompleteMark = "I";
constexpr std::string_view kNoViewsMark = "N";

// Packing the most takes a millisecond or two. Tidy packs fewer, and still fewer take less memory
// as they are.
constexpr std::size_t kMostVisitBytes = std::size_t{240} << 10;
constexpr std::size_t kVisitBytesWorthPacking = std::size_t{8} << 10;
constexpr std::size_t kQuietVisitBytesWorthPacking = 512;

// A segment is merged with those after it once they are this many times its size. So each row is
// copied a few times, and a table that has gone quiet ends up with little to spare.
constexpr double kMergeRatio = 3;
constexpr double kQuietMergeRatio = 1.0 / 16;
constexpr std::int64_t kQuietAfterMs = 2000;
constexpr std::int64_t kAdmissionLastsMs = 60'000;

// The last ones of `segments`, or none.
std::span<const SegmentBytes> WorthMerging(std::span<const SegmentBytes> segments, double ratio) {
  std::size_t count = 0;
  double later_bytes = 0;
  for (std::size_t i = segments.size(); i-- > 0;) {
    const auto bytes = static_cast<double>(segments[i]->size());
    if (later_bytes >= ratio * bytes) count = segments.size() - i;
    later_bytes += bytes;
  }
  return segments.last(count);
}

}  // namespace

[[gnu::noinline]] void Contents::PackVisits() {
  if (visits.empty()) return;
  const std::size_t size = visits.size();
  visits.append(sizeof(std::uint64_t), '\0');
  Builder builder;
  builder.AddVisits({visits.data(), size});
  segments.push_back(builder.Build());
  is_whole &= builder.is_whole();
  visits.clear();
}

std::size_t Table::allocated_bytes() const {
  constexpr std::size_t kBytesBesideSegment = 64;
  return sizeof(Table) + segment_bytes_ + contents_.segments.capacity() * kBytesBesideSegment +
         contents_.visits.capacity() + 2 * bookmarks_.size_bytes() + visitors_.allocated_bytes() +
         (segment_sizes_.dimensions.capacity() + sizes_.dimensions.capacity()) *
             sizeof(DimensionSize) +
         admission_.allocated_bytes();
}

std::size_t Table::size_bytes() const {
  return segment_bytes_ + contents_.visits.size() + bookmarks_.size_bytes() +
         (contents_.is_whole ? 0 : kIncompleteMark.size()) +
         (contents_.has_views ? 0 : kNoViewsMark.size());
}

std::string Table::Trailer() const {
  return bookmarks_.Encode()
      .append(contents_.is_whole ? "" : kIncompleteMark)
      .append(contents_.has_views ? "" : kNoViewsMark);
}

void Table::CopyTo(std::span<char> out) const {
  char* next = out.data();
  for (const SegmentBytes& bytes : contents_.segments) next += bytes->copy(next, bytes->size());
  next += contents_.visits.copy(next, contents_.visits.size());
  std::ranges::copy(Trailer(), next);
}

std::string Table::Encode() const {
  std::string bytes(size_bytes(), '\0');
  CopyTo(bytes);
  return bytes;
}

bool Table::Append(std::string_view bytes) {
  admission_ = {};
  for (Visit visit; !bytes.empty();) {
    const std::string_view before = bytes;
    if (visit.TakeFrom(bytes)) {
      PackVisitsIfAtLeast(kMostVisitBytes);
      contents_.visits += before.substr(0, before.size() - bytes.size());
      CountVisit(visit);
    } else if (const std::optional<std::string_view> segment = Segment::Take(bytes)) {
      AppendSegment(*segment);
    } else if (const std::optional<Bookmark> bookmark = Bookmark::Take(bytes)) {
      bookmarks_.Add(*bookmark);
    } else if (bytes.starts_with(kNoViewsMark)) {
      contents_.has_views = false;
      bytes.remove_prefix(kNoViewsMark.size());
    } else {
      contents_.is_whole = false;
      if (!bytes.starts_with(kIncompleteMark)) return false;
      bytes.remove_prefix(kIncompleteMark.size());
    }
    if (sizes_.dimensions.size() > kMaxDimensions) contents_.is_whole = false;
  }
  return true;
}

bool Table::HasRoomForDimensions(const Visit& visit) const {
  const std::vector<DimensionSize>& known = sizes_.dimensions;
  if (known.size() + visit.labels.size() <= kMaxDimensions) return true;
  const std::size_t added = std::ranges::count_if(visit.labels, [&](const Label& label) {
    return std::ranges::count(known, label.dimension, &DimensionSize::name) == 0;
  });
  return added == 0 || known.size() + added <= kMaxDimensions;
}

// Every visit comes here, so the calls are worth saving.
[[gnu::flatten]] std::string_view Table::Add(Visit& visit, Limits limits) {
  PackVisitsIfAtLeast(kMostVisitBytes);
  for (Label& label : visit.labels) {
    if (label.is_other) continue;
    const DimensionSize& size = sizes_.Of(label.dimension);
    // If the limit were raised, a value that has lost visits would look as if it had them all.
    const std::size_t most = size.has_other ? 0 : limits.values;
    if (size.most_values < most && !admission_.Tracks(label.dimension)) continue;
    if (!admission_.AdmitValue(contents_, label, most)) label = {label.dimension, kOther, true};
  }
  if ((sizes_.most_rows >= limits.rows || admission_.tracks_rows()) &&
      !admission_.AdmitRow(contents_, visit, limits.rows)) {
    quiet_since_ms_.reset();
    return NoteVisitorsInNoRow();
  }
  const std::size_t start = contents_.visits.size();
  visit.AppendTo(contents_.visits);
  CountVisit(visit);
  return std::string_view{contents_.visits}.substr(start);
}

std::string_view Table::NoteVisitorsInNoRow() {
  return std::exchange(contents_.is_whole, false) ? kIncompleteMark : "";
}

void Table::Merge(const Table& other, Limits limits, std::string* appended) {
  const auto note = [&](std::string_view bytes) {
    if (appended != nullptr) *appended += bytes;
  };
  if (other.contents_.segments.empty()) {
    // One by one, so that a few do not have a full table checked against its limits.
    ForEachVisit(other.contents_.visits, [&](Visit visit) {
      note(HasRoomForDimensions(visit) ? Add(visit, limits) : NoteVisitorsInNoRow());
    });
  } else {
    MergeRowsOf(other, limits);
    for (const SegmentBytes& bytes : other.contents_.segments) note(*bytes);
    note(other.contents_.visits);
  }
  bookmarks_.Add(other.bookmarks_);
  contents_.is_whole &= other.contents_.is_whole;
  contents_.has_views &= other.contents_.has_views;
  note(other.Trailer());
}

void Table::MergeRowsOf(const Table& other, Limits limits) {
  PackVisitsIfAtLeast(1);  // Its own values come first, if some have to become (other).
  admission_ = {};
  quiet_since_ms_.reset();
  hll::Union both(visitors_);
  both.Add(other.visitors_);
  visitors_ = hll::Registers(both.ranks());
  views_ += other.views_;
  Contents added = other.contents_;
  added.PackVisits();
  const std::size_t own_count = contents_.segments.size();
  contents_.segments.insert(contents_.segments.end(), added.segments.begin(), added.segments.end());
  contents_.is_whole &= added.is_whole;
  Recount(own_count);

  const auto is_over = [&](const DimensionSize& size) { return size.most_values > limits.values; };
  if (sizes_.most_rows > limits.rows || std::ranges::any_of(sizes_.dimensions, is_over))
    limits_to_check_ = limits;
  if (sizes_.dimensions.size() > kMaxDimensions) contents_.is_whole = false;
}

bool Table::IsWorthSendingWhole(std::size_t appended_bytes) {
  constexpr std::size_t kLeastBytes = std::size_t{256} << 10;
  appended_bytes_ += appended_bytes;
  if (appended_bytes_ < std::max(8 * size_bytes(), kLeastBytes)) return false;
  appended_bytes_ = 0;
  return true;
}

std::vector<SegmentBytes> Table::Tidy(std::int64_t now_ms) {
  if (!quiet_since_ms_) quiet_since_ms_ = now_ms;
  const bool is_quiet = now_ms - *quiet_since_ms_ >= kQuietAfterMs;
  if (now_ms - *quiet_since_ms_ >= kAdmissionLastsMs) admission_ = {};
  PackVisitsIfAtLeast(is_quiet ? kQuietVisitBytesWorthPacking : kVisitBytesWorthPacking);
  if (is_quiet) contents_.visits.shrink_to_fit();
  const std::span<const SegmentBytes> chosen =
      WorthMerging(contents_.segments, is_quiet ? kQuietMergeRatio : kMergeRatio);
  return {chosen.begin(), chosen.end()};
}

void Table::Compact() {
  if (contents_.visits.size() < kVisitBytesWorthPacking) return;
  const std::vector<SegmentBytes> segments = Tidy(/*now_ms=*/0);
  contents_.visits.shrink_to_fit();
  if (!segments.empty()) Replace(segments, MergeSegments(segments));
}

bool Table::Replace(std::span<const SegmentBytes> segments, SegmentBytes merged) {
  const auto found = std::ranges::search(contents_.segments, segments);
  if (found.empty()) return false;
  *found.begin() = std::move(merged);
  contents_.segments.erase(found.begin() + 1, found.end());
  contents_.segments.shrink_to_fit();
  Recount();
  return true;
}

Table::DimensionSize& Table::Sizes::Of(std::string_view dimension) {
  const auto found = std::ranges::find_if(
      dimensions, [&](const DimensionSize& each) { return AreSameShort(each.name, dimension); });
  return found != dimensions.end() ? *found
                                   : dimensions.emplace_back(DimensionSize{std::string(dimension)});
}

void Table::Sizes::Add(const Visit& visit) {
  ++most_rows;
  for (const Label& label : visit.labels) {
    DimensionSize& size = Of(label.dimension);
    ++size.most_values;
    size.has_other |= label.is_other;
  }
}

void Table::Sizes::Add(const Segment& segment) {
  most_rows += segment.row_count();
  for (const Dimension& dimension : segment.dimensions()) {
    DimensionSize& size = Of(dimension.name);
    size.most_values += dimension.value_count - kFirstValueId;
    size.has_other |= dimension.has_other;
  }
}

void Table::CountVisit(const Visit& visit) {
  quiet_since_ms_.reset();
  if (const hll::Register r = visit.visitor; !visitors_.Covers(r))
    visitors_.Set(visitors_.Find(r.index), r);
  ++views_;
  sizes_.Add(visit);
}

void Table::PackVisitsIfAtLeast(std::size_t bytes) {
  if (contents_.visits.size() < bytes) return;
  contents_.PackVisits();
  Recount(contents_.segments.size() - 1);
}

void Table::AppendSegment(std::string_view bytes) {
  quiet_since_ms_.reset();
  const Segment segment(
      *contents_.segments.emplace_back(std::make_shared<const std::string>(bytes)));
  hll::Ranks ranks = hll::Union(visitors_).ranks();
  segment.ForEachRow([&](std::size_t row, RegisterList list) {
    list.RaiseRanks(ranks);
    views_ += segment.views()[row];
  });
  visitors_ = hll::Registers(ranks);
  Recount(contents_.segments.size() - 1);
}

[[gnu::noinline]] void Table::Recount(std::size_t first_segment) {
  if (first_segment == 0) {
    segment_sizes_ = {};
    segment_bytes_ = 0;
  }
  for (const SegmentBytes& bytes : std::span(contents_.segments).subspan(first_segment)) {
    segment_bytes_ += bytes->size();
    segment_sizes_.Add(Segment(*bytes));
  }
  sizes_ = segment_sizes_;
  ForEachVisit(contents_.visits, [&](const Visit& visit) { sizes_.Add(visit); });
}

}  // namespace footfall::rows
