#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "data/keyspace/database.h"
#include "data/series/series.h"

namespace footfall::series {

inline constexpr Spelling kSpellings[] = {Spelling::kCompact, Spelling::kDashed};

// Looks up keys that share a prefix, one after another. It needs their shard.
class KeyFinder {
 public:
  KeyFinder(keyspace::Database database, std::string prefix)
      : database_(database),
        name_(std::move(prefix)),
        prefix_bytes_(name_.size()),
        place_(keyspace::PlaceOfSeries(name_)) {}

  // The handle is good until the next call. The spelling only matters for a day.
  keyspace::KeyHandle Open(Span span, Spelling spelling = Spelling::kCompact) {
    name_.resize(prefix_bytes_);
    AppendSuffix(name_, span, spelling);
    return database_.Open(name_, place_);
  }

  bool HasDay(Day day) {
    return Open({Unit::kDay, day}, Spelling::kCompact).exists() ||
           Open({Unit::kDay, day}, Spelling::kDashed).exists();
  }

  // Looking a key up is what removes it.
  void RemoveIfExpired(Day day) {
    for (const Spelling spelling : kSpellings) Open({Unit::kDay, day}, spelling);
  }

 private:
  keyspace::Database database_;
  std::string name_;
  std::size_t prefix_bytes_;
  keyspace::Place place_;
};

}  // namespace footfall::series
