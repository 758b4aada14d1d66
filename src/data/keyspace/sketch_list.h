#pragma once

#include <map>
#include <span>

#include <absl/container/inlined_vector.h>

#include "base/status.h"
#include "data/keyspace/value.h"
#include "sketch/hll/sketch.h"

namespace footfall::keyspace {

// The sketches of several values, for reading. It is good until one of them is replaced.
class SketchList {
 public:
  SketchList() = default;
  SketchList(SketchList&&) = default;
  SketchList& operator=(SketchList&&) = default;

  // Fails as Value::DecodeSketch does.
  absl::Status Add(const Value& value) {
    if (value.sketch() == nullptr) return AddDecoded(value);
    sketches_.push_back(value.sketch());
    return absl::OkStatus();
  }

  // For series, whose answers must be right rather than Redis's. It also fails, with kDataLoss,
  // unless the registers are genuine.
  absl::Status AddGenuine(const Value& value);

  void Add(const hll::Sketch& sketch) { sketches_.push_back(&sketch); }

  bool empty() const { return sketches_.empty(); }
  std::span<const hll::Sketch* const> sketches() const { return sketches_; }

 private:
  absl::Status AddDecoded(const Value& value);

  absl::InlinedVector<const hll::Sketch*, 32> sketches_;
  std::map<const Value*, hll::Sketch> decoded_;  // Once each, however often a value is added.
};

}  // namespace footfall::keyspace
