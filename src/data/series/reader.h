#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "base/status.h"
#include "data/keyspace/database.h"
#include "data/keyspace/sketch_list.h"
#include "data/series/query.h"

namespace footfall::series {

struct Visitors {
  bool found() const { return !list.empty(); }
  // Empty without a key, which is not the same as no visitors.
  std::optional<std::uint64_t> Count() const;

  // The days that are kept and not in the future, and that no series has a key for.
  std::vector<Day> MissingDays(const Query& query) const;

  keyspace::SketchList list;
  std::vector<bool> has_key;  // For each day of the query.
};

// Finds the keys that answer a query. It needs the shards of the series.
class Reader {
 public:
  // Whether the user may read the key of that name.
  using MayRead = std::function<bool(std::string_view)>;

  Reader(keyspace::Database database, MayRead may_read)
      : database_(database), may_read_(std::move(may_read)) {}

  // Fails, with the key's name as the message, if one exists that is no sketch (with
  // Value::DecodeSketch's codes) or that the user may not read (kPermissionDenied).
  absl::StatusOr<Visitors> ReadVisitors(const Query& query);

  // Call it after ReadVisitors. Empty if the number cannot be known, or the user may not know it.
  std::optional<std::int64_t> ReadViews(const Query& query);

 private:
  keyspace::Database database_;
  MayRead may_read_;
};

}  // namespace footfall::series
