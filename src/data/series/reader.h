#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "data/series/coverage.h"
#include "data/series/failure.h"
#include "data/series/query.h"
#include "data/series/series.h"
#include "data/series/union_cache.h"
#include "data/series/views.h"
#include "data/series/visitors.h"

namespace footfall::series {

// What the series of a query have for a period, together.
struct Reading {
  // Days in a row, in order.
  std::vector<Days> ExpiredDays() const;
  // Those of `among` for which no series ever had a visitor.
  std::vector<Days> MissingDays(Days among) const;

  Visitors visitors;
  RunMap days;  // kHeld and kLacking.
  // These are only read for a report.
  Views views;
  std::optional<Days> known_days;
  std::vector<std::string_view> unknown_series;  // They have no data at all.
};

class Reader {
 public:
  enum class Detail {
    kCount,
    kStep,  // With views, and without the cache, which the steps of one trend would fill.
    kReport,
  };

  // A series in a shard that is not `held` is locked only while it is read, so that a large read
  // keeps nobody waiting for long. No shard may then be held at all. `give_up` is ShardLock's.
  struct Locks {
    keyspace::ShardSet held;
    std::function<bool()> give_up;
  };

  Reader(const keyspace::Database& database, UnionCache& cache, MayUse may_read, Locks locks)
      : database_(database),
        cache_(cache),
        may_read_(std::move(may_read)),
        locks_(std::move(locks)) {}

  // The reading is good until a shard that is held is released, or one of its keys is changed.
  std::optional<Failure> Read(const Query& query, const Period& period, Detail detail,
                              Reading& reading) const;

 private:
  std::optional<Failure> ReadSeries(const Series& series, const Period& period, Day today,
                                    Detail detail, Reading& reading) const;
  bool HoldsMoreThanItsDays(const Series& series, Span roll_up) const;
  std::optional<Failure> FindForbidden(const Series& series, const RunMap& keys) const;
  std::optional<Failure> ReadThroughCache(const Series& series, std::uint32_t& version,
                                          const RunMap& keys, Visitors& visitors) const;

  keyspace::Database database_;
  UnionCache& cache_;
  MayUse may_read_;
  Locks locks_;
  // By series and Span::number, since every step of a trend may ask.
  mutable std::map<std::pair<std::string_view, int>, bool> holds_more_;
};

}  // namespace footfall::series
