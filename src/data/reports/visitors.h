#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include <absl/container/inlined_vector.h>

#include "data/keyspace/sketch_list.h"
#include "sketch/fine/set.h"

namespace footfall::series {

// Sparse if that could be of use to Redis.
hll::Sketch SketchOfRanks(const hll::Ranks& ranks);

// The union of the sketches that a read has found. It refers to their keys until it is detached.
class Visitors {
 public:
  // Fails as SketchList::AddGenuine does.
  absl::Status Add(const keyspace::Value& value) { return list_.AddGenuine(value); }
  void Add(std::shared_ptr<const hll::Sketch> sketch) {
    list_.Add(*shared_.emplace_back(std::move(sketch)));
  }

  void Add(const hll::Ranks& ranks);
  // It has high precision only if both have.
  void Add(const Visitors& other);
  // Makes it found, so that no visitors are 0.
  void AddNobody();

  // At high precision, each of the above must be added to fine() too, or else that be dropped.
  void WantFine() { fine_.emplace(); }
  void DropFine() { fine_.reset(); }
  // Null at standard precision.
  fine::Set* fine() { return fine_ ? &*fine_ : nullptr; }
  const fine::Set* fine() const { return fine_ ? &*fine_ : nullptr; }

  // Takes a copy of the union so far, so that the keys' shards can be released.
  void Detach();

  // False without a key, which is not the same as no visitors.
  bool found() const { return !list_.empty() || detached_ != nullptr; }

  std::optional<std::uint64_t> Count() const;
  // The same with its bounds, and 0 without a key.
  fine::Cardinality Measure() const;
  // The rest are at standard precision.
  hll::Ranks Ranks() const;
  // It is dense if any of the sketches is.
  hll::Sketch Union() const;

 private:
  template <typename Use>
  auto WithUnion(Use use) const;

  keyspace::SketchList list_;
  absl::InlinedVector<std::shared_ptr<const hll::Sketch>, 1> shared_;
  std::unique_ptr<hll::Union> detached_;
  bool detached_is_dense_ = false;
  std::optional<fine::Set> fine_;
};

}  // namespace footfall::series
