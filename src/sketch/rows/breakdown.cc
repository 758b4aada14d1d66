#include "sketch/rows/breakdown.h"

#include <algorithm>
#include <bitset>
#include <memory>
#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include "sketch/hll/estimator.h"
#include "sketch/rows/fine_union.h"
#include "sketch/rows/grouping.h"
#include "sketch/rows/hashing.h"
#include "sketch/rows/visit.h"

namespace footfall::rows {
namespace {

using Part = Selection::Part;
using Buckets = std::bitset<kBucketCount>;

// Bounds the memory of a breakdown in which few values can be ruled out.
constexpr std::size_t kMostRowsInOneRound = 1 << 20;

struct Candidate {
  std::uint64_t weight;  // The registers or the views of its rows.
  std::uint16_t bucket;
};

std::vector<Candidate> WeighBuckets(const Selection& selection, std::string_view name,
                                    Order order) {
  std::vector<std::uint64_t> weights(kBucketCount);
  for (const Part& part : selection.parts()) {
    if (order == Order::kViews && !part.source->counts_views) continue;
    const Dimension dimension = part.segment.DimensionNamed(name);
    const Column amounts =
        order == Order::kViews ? part.segment.views() : part.segment.register_counts();
    part.ForEachRow(
        [&](std::size_t row) { weights[dimension.buckets[dimension.ids[row]]] += amounts[row]; });
    if (order == Order::kViews || !part.segment.is_fine()) continue;
    // Tokens bound an exact count, but fine registers bound nothing.
    part.ForEachRow([&](std::size_t row) {
      if (amounts[row] == fine::kRegisterCount)
        weights[dimension.buckets[dimension.ids[row]]] |= hll::kMaxCount + 1;
    });
  }
  std::vector<Candidate> candidates;
  for (std::size_t bucket = 0; bucket < kBucketCount; ++bucket) {
    if (weights[bucket] > 0)
      candidates.push_back({weights[bucket], static_cast<std::uint16_t>(bucket)});
  }
  return candidates;
}

// The values in some buckets, each with its rows.
class Groups {
 public:
  Groups(const Selection& selection, std::string_view name, const Buckets& buckets) {
    for (const Part& part : selection.parts())
      Gather(part, part.segment.DimensionNamed(name), buckets);
  }

  // With a ListUnion or a FineUnion.
  template <typename Union>
  void CountInto(Ranking& ranking) const {
    const auto visitors = std::make_unique<Union>();
    ForEachGroup<GroupedList>(
        members_, groups_.size(), &GroupedList::group,
        [&](std::size_t index, std::span<const GroupedList> own) {
          const Group& group = groups_[index];
          if (ranking.order() == Order::kViews && group.views < ranking.Threshold()) return;
          for (const GroupedList& member : own) visitors->Add(member.list());
          ranking.Add({std::string(group.value), visitors->Count(), group.views});
          visitors->Clear();
        });
  }

 private:
  struct Group {
    std::string_view value;
    std::uint64_t views = 0;
  };

  void Gather(const Part& part, const Dimension dimension, const Buckets& buckets) {
    Segment::ListFinder list_of(part.segment);
    part.ForEachRow([&](std::size_t row) {
      const std::uint64_t id = dimension.ids[row];
      if (!buckets[dimension.buckets[id]]) [[likely]]
        return;
      const std::string_view value = dimension.ValueOf(id);
      const auto [found, is_new] =
          indexes_.try_emplace(value, static_cast<std::uint32_t>(groups_.size()));
      if (is_new) groups_.push_back({value});
      if (part.source->counts_views) groups_[found->second].views += part.segment.views()[row];
      members_.emplace_back(list_of(row), found->second);
    });
  }

  absl::flat_hash_map<std::string_view, std::uint32_t, SecretHash> indexes_;
  std::vector<Group> groups_;
  std::vector<GroupedList> members_;
};

bool HasOtherThatPasses(const Part& part, std::string_view name) {
  const Dimension& dimension = part.segment.DimensionNamed(name);
  bool has_one = false;
  if (dimension.has_other)
    part.ForEachRow([&](std::size_t row) { has_one |= dimension.ids[row] == kOtherId; });
  return has_one;
}

// `parts` are those of one source.
void MarkLinesInDoubt(std::span<const Part> parts, std::string_view name, std::span<Line> lines) {
  if (std::ranges::none_of(parts, [&](const Part& part) { return HasOtherThatPasses(part, name); }))
    return;
  absl::flat_hash_set<std::string_view, SecretHash> whole = {kNone, kOther};
  for (const Part& part : parts) {
    const Dimension& dimension = part.segment.DimensionNamed(name);
    for (std::size_t id = 0; !part.source->is_roll_up && id < dimension.value_count; ++id)
      whole.insert(dimension.ValueOf(id));
  }
  for (Line& line : lines) line.is_partial |= !whole.contains(line.name);
}

}  // namespace

std::vector<Line> BreakDown(const Selection& selection, std::string_view dimension,
                            Ranking ranking) {
  const bool is_fine = selection.is_fine();
  std::size_t row_count = 1;
  for (const Part& part : selection.parts()) row_count += part.row_count();
  const std::size_t most_buckets =
      std::max<std::size_t>(kBucketCount * kMostRowsInOneRound / row_count, 1);

  // The heaviest buckets nearly always hold the answer, and then rule the rest out.
  std::vector<Candidate> candidates = WeighBuckets(selection, dimension, ranking.order());
  for (std::size_t wanted = 2 * std::min(ranking.limit(), kBucketCount); !candidates.empty();
       wanted = most_buckets) {
    const auto chosen = candidates.end() - static_cast<std::ptrdiff_t>(
                                               std::min({wanted, most_buckets, candidates.size()}));
    std::ranges::nth_element(candidates, chosen, {}, &Candidate::weight);
    Buckets buckets;
    std::for_each(chosen, candidates.end(),
                  [&](const Candidate& each) { buckets.set(each.bucket); });
    candidates.erase(chosen, candidates.end());
    const Groups groups(selection, dimension, buckets);
    is_fine ? groups.CountInto<FineUnion>(ranking) : groups.CountInto<ListUnion>(ranking);

    const std::uint64_t least = is_fine || ranking.order() == Order::kViews
                                    ? ranking.Threshold()
                                    : hll::FewestRegistersFor(ranking.Threshold());
    std::erase_if(candidates, [&](const Candidate& each) { return each.weight < least; });
  }

  std::vector<Line> lines = ranking.TakeLines();
  for (std::span<const Part> rest = selection.parts(); !rest.empty();) {
    const std::size_t count = rest.front().source->contents.segments.size();
    MarkLinesInDoubt(rest.first(count), dimension, lines);
    rest = rest.subspan(count);
  }
  for (Line& line : lines) line.is_partial |= selection.is_in_doubt();
  return lines;
}

}  // namespace footfall::rows
