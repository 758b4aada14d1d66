#include "sketch/rows/admission.h"

#include <algorithm>
#include <vector>

#include "sketch/rows/hashing.h"

namespace footfall::rows {
namespace {

constexpr std::size_t kMostReserved = 1 << 20;

// A row's hash is the sum of these, so that the order of its labels does not matter.
std::uint64_t HashOfLabel(std::string_view dimension, std::string_view value) {
  return (SecretHash()(dimension) | 1) * SecretHash()(value);
}

std::uint64_t HashOfRow(const Visit& visit) {
  std::uint64_t sum = 0;
  for (const Label& label : visit.labels) sum += HashOfLabel(label.dimension, label.value);
  return sum;
}

std::vector<std::uint64_t> HashesOfRows(const Segment& segment) {
  std::vector<std::uint64_t> sums(segment.row_count());
  for (const Dimension& dimension : segment.dimensions()) {
    std::vector<std::uint64_t> labels(dimension.value_count);
    for (std::size_t id = kOtherId; id < labels.size(); ++id)
      labels[id] = HashOfLabel(dimension.name, dimension.ValueOf(id));
    for (std::size_t row = 0; row < sums.size(); ++row) sums[row] += labels[dimension.ids[row]];
  }
  return sums;
}

bool Admit(absl::flat_hash_set<std::uint64_t>& hashes, std::uint64_t hash, std::size_t most) {
  if (hashes.size() >= most) return hashes.contains(hash);
  hashes.insert(hash);
  return true;
}

}  // namespace

std::size_t Admission::allocated_bytes() const {
  std::size_t slots = rows_ ? rows_->capacity() : 0;
  for (const auto& [dimension, hashes] : values_) slots += hashes.capacity();
  return slots * (sizeof(std::uint64_t) + 1);
}

[[gnu::noinline]] bool Admission::AdmitValue(const Contents& contents, const Label& label,
                                             std::size_t most) {
  auto found = values_.find(label.dimension);
  if (found == values_.end()) {
    found = values_.emplace(label.dimension, Hashes()).first;
    for (const SegmentBytes& bytes : contents.segments) {
      const Dimension dimension = Segment(*bytes).DimensionNamed(label.dimension);
      for (std::size_t id = kFirstValueId; id < dimension.value_count; ++id) {
        found->second.insert(SecretHash()(dimension.ValueOf(id)));
      }
    }
    ForEachVisit(contents.visits, [&](const Visit& visit) {
      for (const Label& each : visit.labels) {
        if (each.dimension == label.dimension && !each.is_other)
          found->second.insert(SecretHash()(each.value));
      }
    });
  }
  return Admit(found->second, SecretHash()(label.value), most);
}

[[gnu::noinline]] bool Admission::AdmitRow(const Contents& contents, const Visit& visit,
                                           std::size_t most) {
  if (!rows_) {
    rows_.emplace().reserve(std::min(most, kMostReserved));
    for (const SegmentBytes& bytes : contents.segments) {
      for (const std::uint64_t hash : HashesOfRows(Segment(*bytes))) rows_->insert(hash);
    }
    ForEachVisit(contents.visits, [&](const Visit& earlier) { rows_->insert(HashOfRow(earlier)); });
  }
  return Admit(*rows_, HashOfRow(visit), most);
}

}  // namespace footfall::rows
