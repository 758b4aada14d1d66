#pragma once

#include <optional>
#include <span>

#include "data/series/failure.h"
#include "data/series/series.h"
#include "sketch/hll/sketch.h"

namespace footfall::series {

// UV.ADD and UV.MERGE. `targets` are from TargetsOf, and must not be empty. `database` is the
// client's, whose look-ups remove keys that have expired. A failure adds nothing.
std::optional<Failure> AddVisitors(const keyspace::Database& database, const Series& series,
                                   Day day, const Spans& targets,
                                   std::span<const hll::Register> visitors);
std::optional<Failure> MergeVisitors(const keyspace::Database& database, const Series& series,
                                     Day day, const Spans& targets, const hll::Sketch& visitors);

// Raises a key that is held as a sketch, and logs that. It overwrites `visitors`.
inline void RaiseSketch(const keyspace::Database& database, keyspace::KeyHandle& key,
                        std::span<hll::Register> visitors) {
  // Most visits raise nothing, and then need not pass the gate.
  std::span<hll::Register> rising =
      visitors.first(key.value().sketch()->registers().KeepUncovered(visitors));
  if (rising.empty()) return;
  key.Modify([&](keyspace::Value& value) {
    rising = rising.first(value.sketch()->RaiseAll(rising, database.keyspace().sparse_max_bytes()));
  });
  database.LogRaised(key.name(), rising);
}

}  // namespace footfall::series
