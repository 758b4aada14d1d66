#include "sketch/rows/selection.h"

#include <algorithm>
#include <memory>
#include <utility>

#include <absl/container/flat_hash_set.h>

#include "base/glob.h"
#include "sketch/rows/fine_union.h"
#include "sketch/rows/hashing.h"
#include "sketch/rows/visit.h"

namespace footfall::rows {

namespace {

enum class Verdict : std::uint8_t { kFails, kMayPass, kPasses };
using Verdicts = std::vector<Verdict>;  // By id.

// For each of `parts`, which are those of one source.
std::vector<Verdicts> Judge(const Condition& condition, std::span<const Selection::Part> parts) {
  std::vector<Verdicts> verdicts;
  std::vector<bool> is_known(condition.values.size());
  for (const Selection::Part& part : parts) {
    const Dimension& dimension = part.segment.DimensionNamed(condition.dimension);
    Verdicts& own = verdicts.emplace_back(dimension.value_count, Verdict::kFails);
    for (std::size_t i = 0; i < condition.values.size(); ++i) {
      const std::string_view value = condition.values[i];
      const std::uint16_t bucket = BucketOf(value);
      for (std::size_t id = 0; id < own.size(); ++id) {
        if (dimension.buckets[id] != bucket || dimension.ValueOf(id) != value) continue;
        own[id] = Verdict::kPasses;
        is_known[i] = id == kNoneId || !part.source->is_roll_up;
      }
    }
    for (const std::string_view glob : condition.globs) {
      for (std::size_t id = kFirstValueId; id < own.size(); ++id) {
        if (own[id] != Verdict::kPasses && GlobMatches(glob, dimension.ValueOf(id)))
          own[id] = Verdict::kPasses;
      }
    }
  }
  if (!condition.globs.empty() || std::ranges::count(is_known, false) > 0) {
    for (Verdicts& own : verdicts) own[kOtherId] = std::max(own[kOtherId], Verdict::kMayPass);
  }
  return verdicts;
}

// It has no branch on a row's verdict, which the processor could not predict.
void KeepRows(Selection::Part& part, std::string_view dimension, std::span<const Verdict> verdicts,
              Verdict least) {
  const Column ids = part.segment.DimensionNamed(dimension).ids;
  const auto kept = std::make_unique_for_overwrite<std::uint32_t[]>(part.row_count());
  std::uint32_t* end = kept.get();
  part.ForEachRow([&](std::size_t row) {
    *end = static_cast<std::uint32_t>(row);
    end += verdicts[ids[row]] >= least ? 1 : 0;
  });
  part.chosen.emplace(kept.get(), end);
}

}  // namespace

Selection::Selection(std::vector<Source> sources, const Filter& filter)
    : sources_(std::move(sources)) {
  for (Source& source : sources_) {
    source.contents.PackVisits();
    const std::size_t first = parts_.size();
    for (const SegmentBytes& bytes : source.contents.segments)
      parts_.push_back({Segment(*bytes), &source});
    Apply(filter, std::span(parts_).subspan(first));
  }
}

// `parts` are those of one source.
void Selection::Apply(const Filter& filter, std::span<Part> parts) {
  std::vector<std::vector<Verdicts>> verdicts;  // By condition.
  for (const Condition& condition : filter) {
    const std::vector<Verdicts>& by_part = verdicts.emplace_back(Judge(condition, parts));
    for (std::size_t i = 0; i < parts.size(); ++i)
      KeepRows(parts[i], condition.dimension, by_part[i], Verdict::kMayPass);
  }
  // Only a row that no condition fails can cast doubt.
  for (std::size_t index = 0; index < filter.size(); ++index) {
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (!parts[i].segment.DimensionNamed(filter[index].dimension).has_other) continue;
      const std::size_t before = parts[i].row_count();
      KeepRows(parts[i], filter[index].dimension, verdicts[index][i], Verdict::kPasses);
      is_in_doubt_ |= parts[i].row_count() < before;
    }
  }
}

std::uint64_t Selection::AddUp(hll::Ranks& ranks) const {
  std::uint64_t views = 0;
  for (const Part& part : parts_) {
    Segment::ListFinder list_of(part.segment);
    part.ForEachRow([&](std::size_t row) {
      list_of(row).RaiseRanks(ranks);
      if (part.source->counts_views) views += part.segment.views()[row];
    });
  }
  return views;
}

bool Selection::is_fine() const {
  return std::ranges::all_of(
      parts_, [](const Part& part) { return part.source->wants_fine && part.segment.is_fine(); });
}

fine::Set Selection::FineVisitors() const {
  FineUnion visitors;
  for (const Part& part : parts_) {
    Segment::ListFinder list_of(part.segment);
    part.ForEachRow([&](std::size_t row) { visitors.Add(list_of(row)); });
  }
  return visitors.TakeSet();
}

std::map<std::string, std::size_t> Selection::CountValues() const {
  std::map<std::string, std::size_t> counts;
  for (const Part& part : parts_) {
    for (const Dimension& dimension : part.segment.dimensions()) counts.emplace(dimension.name, 0);
  }
  for (auto& [name, count] : counts) {
    absl::flat_hash_set<std::uint64_t> hashes;
    for (const Part& part : parts_) {
      const Dimension& dimension = part.segment.DimensionNamed(name);
      for (std::size_t id = kFirstValueId; id < dimension.value_count; ++id)
        hashes.insert(SecretHash()(dimension.ValueOf(id)));
    }
    count = hashes.size();
  }
  return counts;
}

}  // namespace footfall::rows
