#include "data/keyspace/sketch_list.h"

#include <utility>

namespace footfall::keyspace {

absl::Status SketchList::AddDecoded(const Value& value) {
  if (decoded_.contains(&value)) return absl::OkStatus();
  absl::StatusOr<hll::Sketch> sketch = value.DecodeSketch();
  if (!sketch.ok()) return sketch.status();
  sketches_.push_back(&(decoded_[&value] = *std::move(sketch)));
  return absl::OkStatus();
}

}  // namespace footfall::keyspace
