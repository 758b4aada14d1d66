#include "tools/import/visitor_set.h"

#include <optional>
#include <vector>

#include "sketch/fine/set.h"

namespace footfall::importer {

std::uint64_t VisitorSet::CountUnion(std::span<const VisitorSet* const> days) {
  std::vector<const hll::Sketch*> standard;
  standard.reserve(days.size());
  fine::Set high;
  bool is_high = false;
  for (const VisitorSet* day : days) {
    standard.push_back(&day->sketches_.sketch);
    if (const std::optional<fine::Sketch>& sketch = day->sketches_.fine) {
      high.Add(*sketch);
      is_high = true;
    }
  }
  return is_high ? high.Count().count : hll::CountUnion(standard);
}

void VisitorSet::Add(const VisitorSet& other) {
  sketches_.sketch.Merge({{&other.sketches_.sketch}}, hll::kDefaultSparseMaxBytes);
  if (other.sketches_.fine) Fine().Merge(*other.sketches_.fine);
}

std::string VisitorSet::Encode(const calendar::Identity& identity) const {
  return sketches_.fine || !identity.empty() ? sketches_.EncodeFull(identity)
                                             : sketches_.EncodePlain(identity);
}

}  // namespace footfall::importer
