#include "sketch/rows/builder.h"

#include <algorithm>
#include <memory>

#include "sketch/rows/fine_union.h"
#include "sketch/rows/grouping.h"

namespace footfall::rows {
namespace {

// Keeps the labels in order. There must be room.
void AddLabel(std::span<std::uint32_t, kMaxLabels> key, std::size_t& count, std::uint32_t label) {
  std::size_t at = count++;
  for (; at > 0 && key[at - 1] > label; --at) key[at] = key[at - 1];
  key[at] = label;
}

}  // namespace

[[gnu::flatten]] void Builder::AddVisits(std::string_view bytes) {
  constexpr std::size_t kUsualVisitBytes = 40;
  expected_values_ = bytes.size() / kUsualVisitBytes;
  rows_.reserve(expected_values_);
  pieces_.reserve(expected_values_);
  const char* start = bytes.data();
  for (Visit visit; visit.TakeFrom(bytes);) {
    RowKey key{};
    std::size_t count = 0;
    for (const Label& label : visit.labels) {
      if (const std::optional<std::uint32_t> index = IndexOf(label.dimension)) {
        AddLabel(key, count,
                 *index << kIdBits | (label.is_other ? kOtherId : IdOf(*index, label.value)));
      }
    }
    AddRow(key, /*views=*/1, {start + sizeof Visit::kTag, 1, visit.is_fine()});
    start = bytes.data();
  }
}

void Builder::AddSegments(std::span<const SegmentBytes> segments) {
  std::size_t row_count = 0;
  for (const SegmentBytes& bytes : segments) row_count += Segment(*bytes).row_count();
  expected_values_ = std::min(row_count / 4, limits_.values);
  rows_.reserve(std::min(row_count / 2, limits_.rows));
  pieces_.reserve(row_count);
  for (const SegmentBytes& bytes : segments) AddSegment(Segment(*bytes));
}

[[gnu::flatten]] void Builder::AddSegment(const Segment& segment) {
  struct Input {
    Column ids;
    std::vector<std::uint32_t> labels;  // By the segment's id.
  };
  std::vector<Input> inputs;
  for (const Dimension& dimension : segment.dimensions()) {
    const std::optional<std::uint32_t> index = IndexOf(dimension.name);
    if (!index) continue;
    Input& input = inputs.emplace_back(Input{dimension.ids, {0, *index << kIdBits | kOtherId}});
    input.labels.reserve(dimension.value_count);
    for (std::size_t id = kFirstValueId; id < dimension.value_count; ++id) {
      input.labels.push_back(*index << kIdBits | IdOf(*index, dimension.ValueOf(id)));
    }
  }
  segment.ForEachRow([&](std::size_t row, RegisterList registers) {
    RowKey key{};
    std::size_t count = 0;
    for (const Input& input : inputs) {
      if (const std::uint32_t label = input.labels[input.ids[row]]) AddLabel(key, count, label);
    }
    AddRow(key, segment.views()[row], registers);
  });
}

template <typename Union>
[[gnu::flatten]] void Builder::JoinPieces() {
  const auto visitors = std::make_unique<Union>();
  ForEachGroup<GroupedList>(
      pieces_, draft_.views.size(), &GroupedList::group,
      [&](std::size_t, std::span<const GroupedList> own) {
        if (const RegisterList only = own.front().list();
            own.size() == 1 && only.is_fine == draft_.is_fine) {
          draft_.registers.append(only.bytes, only.size_bytes());
          return draft_.register_counts.push_back(static_cast<std::uint32_t>(only.count));
        }
        for (const GroupedList& piece : own) visitors->Add(piece.list());
        draft_.register_counts.push_back(
            static_cast<std::uint32_t>(visitors->AppendTo(draft_.registers)));
        visitors->Clear();
      });
}

SegmentBytes Builder::Build() {
  const std::size_t row_count = draft_.views.size();
  for (SegmentDraft::Values& values : draft_.dimensions) values.ids.resize(row_count, kNoneId);
  draft_.register_counts.reserve(row_count);
  draft_.registers.reserve(pieces_.size() * kListedRegisterBytes);
  draft_.is_fine ? JoinPieces<FineUnion>() : JoinPieces<ListUnion>();
  return draft_.Encode();
}

std::optional<std::uint32_t> Builder::IndexOf(std::string_view dimension) {
  const std::size_t index = std::ranges::find_if(draft_.dimensions,
                                                 [&](const auto& each) {
                                                   return AreSameShort(each.dimension, dimension);
                                                 }) -
                            draft_.dimensions.begin();
  if (index == kMaxDimensions) {
    is_whole_ = false;
    return std::nullopt;
  }
  if (index == ids_.size()) {
    draft_.dimensions.push_back({.dimension = dimension, .by_id = {kNone, kOther}});
    ids_.emplace_back().reserve(expected_values_);
  }
  return static_cast<std::uint32_t>(index);
}

std::uint32_t Builder::IdOf(std::uint32_t dimension, std::string_view value) {
  auto& ids = ids_[dimension];
  if (ids.size() >= limits_.values && !ids.contains(value)) {
    has_other_ = true;
    return kOtherId;
  }
  std::vector<std::string_view>& by_id = draft_.dimensions[dimension].by_id;
  const auto [found, is_new] = ids.try_emplace(value, static_cast<std::uint32_t>(by_id.size()));
  if (is_new) by_id.push_back(value);
  return found->second;
}

void Builder::AddRow(const RowKey& key, std::uint64_t views, RegisterList registers) {
  if (rows_.size() >= limits_.rows && !rows_.contains(key)) {
    is_whole_ = false;
    return;
  }
  const auto [found, is_new] = rows_.try_emplace(key, static_cast<std::uint32_t>(rows_.size()));
  const std::uint32_t row = found->second;
  if (is_new) {
    draft_.views.push_back(0);
    for (std::size_t i = 0; i < kMaxLabels && key[i] != 0; ++i) {
      std::vector<std::uint32_t>& ids = draft_.dimensions[key[i] >> kIdBits].ids;
      if (ids.size() < row) ids.resize(row, kNoneId);
      ids.push_back(key[i] % (1U << kIdBits));
    }
  }
  draft_.views[row] += views;
  draft_.is_fine &= registers.is_fine;
  pieces_.emplace_back(registers, row);
}

SegmentBytes MergeSegments(std::span<const SegmentBytes> segments) {
  Builder builder;
  builder.AddSegments(segments);
  return builder.Build();
}

}  // namespace footfall::rows
