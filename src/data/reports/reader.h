#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "data/reports/views.h"
#include "data/reports/visitors.h"
#include "data/series/coverage.h"
#include "data/series/failure.h"
#include "data/series/query.h"
#include "data/series/series.h"
#include "data/series/union_cache.h"
#include "sketch/rows/selection.h"

namespace footfall::series {

// What the series of a query have for a period, together.
struct Reading {
  // Takes in that of other series, whose rows have been added up.
  void Add(const Reading& other);

  // Days in a row, in order.
  std::vector<Days> ExpiredDays() const;
  std::vector<Days> PartialDays() const;
  bool is_partial() const { return !partial_days.empty() || is_in_doubt; }
  // Whether nothing is partial or expired.
  bool is_whole() const { return !is_partial() && ExpiredDays().empty(); }
  // Those of `among` for which no series ever had a visitor.
  std::vector<Days> MissingDays(Days among) const;

  Visitors visitors;
  RunMap days;          // kHeld and kLacking.
  RunMap partial_days;  // They may have visitors who are in none of the rows or intervals read.
  bool is_in_doubt = false;        // Visits that the filter wants may be under (other).
  std::vector<rows::Source> rows;  // Only for Detail::kRows.
  // These are only read for a report.
  Views views;
  std::optional<Days> known_days;
  // The start of a week or month that has a key, but reaches past the period and could not be read.
  std::optional<Day> unread_since;
  std::vector<std::string_view> unknown_series;  // They have no data at all.
  std::string_view failed_series;                // If the read has failed.
};

// What some of a query's series have.
struct Share {
  Reading reading;
  std::optional<Failure> failure;
};

class Elsewhere;

class Reader {
 public:
  enum class Detail {
    kCount,
    kStep,  // With views, and without the cache, which the steps of one trend would fill.
    kReport,
    kRows,  // Instead of the visitors. The views are 0, or unknown if those of the rows are.
  };

  // A series in a shard that is not `held` is locked only while it is read, so that a large read
  // keeps nobody waiting for long. No shard may then be held at all. `give_up` is ShardLock's.
  struct Locks {
    keyspace::ShardSet held;
    std::function<bool()> give_up;
  };

  // With `elsewhere`, it cannot read Detail::kRows, nor a period that takes open roll-ups.
  Reader(const keyspace::Database& database, UnionCache& cache, MayUse may_read, Locks locks,
         std::shared_ptr<Elsewhere> elsewhere = nullptr)
      : database_(database),
        cache_(cache),
        may_read_(std::move(may_read)),
        locks_(std::move(locks)),
        elsewhere_(std::move(elsewhere)) {}

  // Counts the rows that pass the filter, and takes them out of the reading.
  static void AddUpRows(const rows::Filter& filter, Reading& reading);

  // The reading is good until a shard that is held is released, or one of its keys is changed.
  std::optional<Failure> Read(const Query& query, const Period& period, Detail detail,
                              Reading& reading) const;
  // The same for a query that is a part of another, which decides on the precision.
  Share ReadShare(const Query& query, const Period& period, Detail detail, bool wants_fine) const;
  // Whether that read would use a roll-up, or may.
  bool MayReadRollUps(const Query& query, const Period& period) const;

  // Whether the user may read the key of that day.
  bool MayRead(std::string_view series, const Policy& policy, Day day) const {
    return !may_read_ ||
           may_read_(KeyName(series, Measure::kVisitors, {Unit::kDay, day}, policy.day_format));
  }

  // Calls `visit` with that shard held. False if a busy script has it.
  bool WithShard(int shard, absl::FunctionRef<void()> visit) const;
  // Makes sure that the shard's directory can be read without a long wait.
  void BuildDirectory(int shard) const;
  // These go through a shard's directory or its reserved keys, and let go of the lock now and then.
  // They pass over foreign slots, and are false if a busy script has the shard.
  bool ForEachPrefix(int shard, absl::FunctionRef<void(const keyspace::Prefix&)> visit) const;
  bool ForEachReservedKey(int shard, absl::FunctionRef<void(const keyspace::Entry&)> visit) const;
  const keyspace::Database& database() const { return database_; }

 private:
  template <typename FindTable, typename Visitor>
  bool Walk(int shard, FindTable find_table, Visitor visit) const;
  // Those that are not elsewhere.
  std::optional<Failure> ReadOwn(const Query& query, const Period& period, Detail detail,
                                 Reading& reading) const;
  std::optional<Failure> ReadSeries(const Series& series, const Query& query, const Period& period,
                                    Detail detail, Reading& reading) const;
  std::optional<Failure> ReadVisitors(const Series& series, const RunMap& keys, Day today,
                                      Detail detail, Visitors& visitors) const;
  bool HoldsMoreThanItsDays(const Series& series, Span roll_up) const;
  std::optional<Failure> FindForbidden(const Series& series, const RunMap& keys) const;
  std::optional<Failure> ReadThroughCache(UnionCache::Kind kind, const Series& series,
                                          std::uint32_t& version, const RunMap& keys,
                                          Visitors& visitors) const;
  std::optional<Failure> ReadInBlocks(const Series& series, std::uint32_t& version,
                                      const RunMap& keys, Visitors& visitors) const;

  keyspace::Database database_;
  UnionCache& cache_;
  MayUse may_read_;
  Locks locks_;
  std::shared_ptr<Elsewhere> elsewhere_;  // Null if every series is here.
  // By series and Span::number, since every step of a trend may ask.
  mutable std::map<std::pair<std::string, int>, bool> holds_more_;
};

}  // namespace footfall::series
