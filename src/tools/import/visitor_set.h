#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "data/calendar/identity.h"
#include "data/transfer/sent_sketch.h"
#include "sketch/library/sparse_limit.h"
#include "tools/import/visitor.h"

namespace footfall::importer {

// The visitors of one day, at the precision at which they were hashed. That is the same for all.
class VisitorSet {
 public:
  // What UV.COUNT gives for a period that has those days.
  static std::uint64_t CountUnion(std::span<const VisitorSet* const> days);

  void Add(const Visitor& visitor) {
    sketches_.sketch.Raise(visitor.ToRegister(), hll::kDefaultSparseMaxBytes);
    if (visitor.token() != 0) Fine().Add(visitor.token());
  }
  void Add(const VisitorSet& other);

  // For UV.MERGE and UV.IMPORT. It is Redis's bytes if they say all that there is to say.
  std::string Encode(const calendar::Identity& identity) const;

 private:
  fine::Sketch& Fine() { return sketches_.fine ? *sketches_.fine : sketches_.fine.emplace(); }

  series::SentSketch sketches_;
};

}  // namespace footfall::importer
