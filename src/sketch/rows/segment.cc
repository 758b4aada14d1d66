#include "sketch/rows/segment.h"

#include <algorithm>

#include "sketch/rows/hashing.h"
#include "sketch/rows/visit.h"

namespace footfall::rows {
namespace {

constexpr std::size_t kSizeBytes = 6;
constexpr std::size_t kPaddingBytes = 8;

void AppendDimension(std::string& out, const SegmentDraft::Values& values) {
  AppendNumber(out, values.dimension.size(), 1);
  out += values.dimension;
  AppendNumber(out, values.by_id.size(), 4);
  AppendNumber(out, std::ranges::count(values.ids, kOtherId) > 0 ? 1 : 0, 1);
  std::vector<std::uint16_t> buckets(values.by_id.size());
  std::ranges::transform(values.by_id, buckets.begin(), BucketOf);
  std::vector<std::uint64_t> ends(values.by_id.size());
  std::uint64_t end = 0;
  std::ranges::transform(values.by_id, ends.begin(),
                         [&](std::string_view value) { return end += value.size(); });
  Column::Append<std::uint16_t>(out, buckets);
  Column::Append<std::uint64_t>(out, ends);
  for (const std::string_view value : values.by_id) out += value;
  Column::Append<std::uint32_t>(out, values.ids);
}

Dimension TakeDimension(Cursor& in, std::size_t row_count) {
  Dimension dimension{.name = in.TakeBytes(in.TakeNumber(1))};
  dimension.value_count = in.TakeNumber(4);
  dimension.has_other = in.TakeNumber(1) != 0;
  dimension.buckets = in.TakeColumn(dimension.value_count);
  dimension.ends = in.TakeColumn(dimension.value_count);
  if (dimension.value_count > 0)
    dimension.text = in.TakeBytes(dimension.ends[dimension.value_count - 1]);
  dimension.ids = in.TakeColumn(row_count);
  return dimension;
}

bool HasSoundValues(const Dimension& dimension) {
  // All differ but for those two, so only one can be empty.
  if (dimension.value_count < kFirstValueId || dimension.value_count > dimension.text.size())
    return false;
  for (std::size_t id = 0, begin = 0; id < dimension.value_count; begin = dimension.ends[id++]) {
    if (dimension.ends[id] < begin || dimension.ends[id] > dimension.text.size()) return false;
    if (dimension.buckets[id] != BucketOf(dimension.ValueOf(id))) return false;
  }
  return dimension.ValueOf(kNoneId) == kNone && dimension.ValueOf(kOtherId) == kOther;
}

}  // namespace

SegmentBytes SegmentDraft::Encode() const {
  std::string head(1 + kSizeBytes, is_fine ? Segment::kFineTag : Segment::kTag);
  AppendNumber(head, views.size(), 4);
  AppendNumber(head, dimensions.size(), 1);
  Column::Append<std::uint64_t>(head, views);
  Column::Append<std::uint32_t>(head, register_counts);
  for (const Values& values : dimensions) AppendDimension(head, values);

  const std::uint64_t size = head.size() + registers.size() + kPaddingBytes;
  std::memcpy(&head[1], &size, kSizeBytes);
  auto bytes = std::make_shared<std::string>();
  bytes->reserve(size);  // It is kept for long, so it gets no room to spare.
  bytes->append(head).append(registers).append(kPaddingBytes, '\0');
  return bytes;
}

std::optional<std::string_view> Segment::Take(std::string_view& bytes) {
  Cursor in(bytes);
  const std::uint64_t tag = in.TakeNumber(1);
  const std::uint64_t size = in.TakeNumber(kSizeBytes);
  if ((tag != kTag && tag != kFineTag) || size > bytes.size() || size < kPaddingBytes)
    return std::nullopt;
  const std::string_view own = bytes.substr(0, size);
  if (!Segment(own).IsSound()) return std::nullopt;
  bytes.remove_prefix(size);
  return own;
}

Segment::Segment(std::string_view bytes) {
  Cursor in(bytes.substr(0, bytes.size() - kPaddingBytes));
  is_fine_ = in.TakeNumber(1) == kFineTag;
  in.TakeBytes(kSizeBytes);
  row_count_ = in.TakeNumber(4);
  dimensions_.resize(in.TakeNumber(1));
  views_ = in.TakeColumn(row_count_);
  register_counts_ = in.TakeColumn(row_count_);
  for (Dimension& dimension : dimensions_) dimension = TakeDimension(in, row_count_);
  registers_ = in.rest();
  is_framed_ = in.ok();
}

const Dimension& Segment::DimensionNamed(std::string_view name) const {
  static const SegmentBytes no_rows =
      SegmentDraft{.dimensions = {{.by_id = {kNone, kOther}}}}.Encode();
  static const Segment empty(*no_rows);
  const auto found = std::ranges::find(dimensions_, name, &Dimension::name);
  return found != dimensions_.end() ? *found : empty.dimensions_.front();
}

bool Segment::IsSound() const {
  if (!is_framed_ || dimensions_.size() > kMaxDimensions) return false;
  for (const Dimension& dimension : dimensions_) {
    if (!HasSoundValues(dimension) || &DimensionNamed(dimension.name) != &dimension) return false;
  }
  std::string_view rest = registers_;
  for (std::size_t row = 0; row < row_count_; ++row) {
    const RegisterList list{rest.data(), register_counts_[row], is_fine_};
    if (list.count > fine::kRegisterCount || list.size_bytes() > rest.size() || !list.IsSound())
      return false;
    rest.remove_prefix(list.size_bytes());
    std::size_t label_count = 0;
    for (const Dimension& dimension : dimensions_) {
      const std::uint64_t id = dimension.ids[row];
      if (id >= dimension.value_count || (id == kOtherId && !dimension.has_other)) return false;
      label_count += id != kNoneId ? 1 : 0;
    }
    if (label_count > kMaxLabels) return false;
  }
  return rest.empty();
}

}  // namespace footfall::rows
