#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <absl/functional/function_ref.h>

#include "base/status.h"
#include "data/keyspace/database.h"
#include "data/series/series.h"

namespace footfall::series {

// One addition to some spans of a series: to all of their keys, or to none. A key that is created,
// or that has no deadline, gets its policy's. It needs the series' shard, and logs deadlines and
// views.
//
// The checks fail with the key's name as the message: with Value::DecodeSketch's codes, or with
// kOutOfRange for views that are no integer or would overflow.
class Deposit {
 public:
  // The spans must be ones that the policy keeps.
  Deposit(keyspace::Database database, const Series& series, Spans spans);
  Deposit(const Deposit&) = delete;
  Deposit& operator=(const Deposit&) = delete;

  // These change nothing.
  absl::Status CheckSketches();
  absl::Status CheckViews(std::int64_t views);

  // After CheckSketches. Gives `change` each key, held as a sketch, and whether it is new. It must
  // log the key's creation, if any, and what it does.
  void ChangeSketches(absl::FunctionRef<void(keyspace::KeyHandle&, bool is_new)> change);
  // After CheckViews.
  void AddViews();

 private:
  struct Target {
    Target(keyspace::Database database, std::string name_in, keyspace::Place place, Span span_in)
        : name(std::move(name_in)), key(database.Open(name, place)), span(span_in) {}
    Target(const Target&) = delete;

    const std::string name;
    keyspace::KeyHandle key;  // Refers to the name.
    Span span;
    std::optional<keyspace::Value> replacement;  // If the key cannot be changed in place.
  };
  using Targets = std::array<std::optional<Target>, kMaxRollUps>;

  void Finish(Target& target);

  keyspace::Database database_;
  const Series& series_;
  Spans spans_;
  keyspace::Place place_;
  Targets sketches_;
  Targets counters_;
  std::int64_t views_ = 0;
};

}  // namespace footfall::series
