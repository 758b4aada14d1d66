#include "data/keyspace/sketch_list.h"

#include <utility>

namespace footfall::keyspace {

absl::Status SketchList::AddGenuine(const Value& value) {
  const std::size_t earlier_count = sketches_.size();
  FOOTFALL_RETURN_IF_ERROR(Add(value));
  const hll::Sketch& sketch = value.sketch() != nullptr ? *value.sketch() : decoded_.at(&value);
  if (sketch.registers().AreGenuine()) return absl::OkStatus();
  sketches_.resize(earlier_count);
  return absl::DataLossError("no visitors can give the HyperLogLog's registers");
}

absl::Status SketchList::AddDecoded(const Value& value) {
  if (decoded_.contains(&value)) return absl::OkStatus();
  absl::StatusOr<hll::Sketch> sketch = value.DecodeSketch();
  if (!sketch.ok()) return sketch.status();
  sketches_.push_back(&(decoded_[&value] = *std::move(sketch)));
  return absl::OkStatus();
}

}  // namespace footfall::keyspace
