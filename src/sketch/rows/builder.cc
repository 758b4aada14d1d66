#include "sketch/rows/builder.h"

#include <algorithm>
#include <memory>

#include <absl/hash/hash.h>

#include "base/short_text.h"
#include "sketch/rows/fine_union.h"
#include "sketch/rows/grouping.h"
#include "sketch/rows/hashing.h"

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
  ExpectRows(expected_values_);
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
  ExpectRows(row_count * 3 / 4);
  pieces_.reserve(row_count);
  for (const SegmentBytes& bytes : segments) AddSegment(Segment(*bytes));
}

void Builder::ExpectRows(std::size_t count) {
  count = std::min(count, limits_.rows);
  rows_.Reserve(count);
  row_keys_.reserve(count);
  draft_.views.reserve(count);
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
  if (index == values_.size()) {
    draft_.dimensions.push_back({.dimension = dimension, .by_id = {kNone, kOther}});
    values_.emplace_back(expected_values_, limits_.values);
  }
  return static_cast<std::uint32_t>(index);
}

std::uint32_t Builder::IdOf(std::uint32_t dimension, std::string_view value) {
  std::vector<std::string_view>& by_id = draft_.dimensions[dimension].by_id;
  const auto is_same = [&](std::uint32_t number) {
    return AreSameShort(by_id[kFirstValueId + number], value);
  };
  const auto number = values_[dimension].NumberOf(SecretHash()(value), is_same);
  if (!number) {
    has_other_ = true;
    return kOtherId;
  }
  if (kFirstValueId + *number == by_id.size()) by_id.push_back(value);
  return kFirstValueId + *number;
}

void Builder::AddRow(const RowKey& key, std::uint64_t views, RegisterList registers) {
  // Ids are ours, and count up from 0, so no secret is needed.
  std::uint64_t hash = 0;
  std::size_t count = 0;
  for (; count < kMaxLabels && key[count] != 0; ++count) hash = absl::HashOf(hash + key[count]);
  const std::optional<std::uint32_t> number = rows_.NumberOf(hash, [&](std::uint32_t other) {
    std::uint32_t difference = 0;
    for (std::size_t i = 0; i < kMaxLabels; ++i) difference |= key[i] ^ row_keys_[other][i];
    return difference == 0;
  });
  if (!number) {
    is_whole_ = false;
    return;
  }
  const std::uint32_t row = *number;
  if (row == row_keys_.size()) {
    row_keys_.push_back(key);
    draft_.views.push_back(0);
    for (std::size_t i = 0; i < count; ++i) {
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
