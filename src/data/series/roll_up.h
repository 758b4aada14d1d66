// What becomes of a series' key when it expires or is evicted. A day goes into the roll-ups that
// its policy still keeps, in the step that removes it, and the ledger notes which took it or that
// none did.
#pragma once

#include <cstddef>
#include <string_view>

#include "data/keyspace/series_hooks.h"
#include "data/series/series.h"

namespace footfall::series {

// A key of a series that is about to be removed, though no user asked for that.
struct Departure {
  enum class Cause {
    kExpiry,
    kEviction,
    kPrimary,  // It has expired on a Redis primary. A replica makes no keys of its own.
  };

  Cause cause;
  std::string_view name;
  Span span;
  const keyspace::Value& value;
  std::size_t allocated_bytes;
};

using Verdict = keyspace::SeriesHooks::Verdict;

// Leaves the key itself to the caller. Only an expiry can be told to keep it.
Verdict RollUpOrLose(const Series& series, Measure measure, const Departure& key);

}  // namespace footfall::series
