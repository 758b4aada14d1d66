#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "data/changes/journal.h"
#include "data/keyspace/keyspace.h"
#include "sketch/rows/segment.h"
#include "sketch/rows/visit.h"

namespace footfall::series {

// Goes round all tables of rows, a few at a time. It merges their segments, with no lock held,
// cuts roll-ups down to their limits, and removes the tables and fine sketches whose
// sketches a Redis primary has removed. For one thread.
class RowTidier {
 public:
  explicit RowTidier(keyspace::Keyspace& keyspace) : keyspace_(keyspace) {}

  // Call it several times a second, with no lock held. It returns the bytes of the segments that
  // it has replaced.
  std::size_t Step(std::int64_t steady_ms, changes::Journal& journal);

 private:
  struct Merge {
    int database;
    std::string key;
    std::vector<rows::SegmentBytes> segments;
    std::optional<rows::Limits> limits;
  };

  void LookAtSome(keyspace::Partition& partition, int shard, std::int64_t steady_ms,
                  changes::Journal& journal, std::vector<Merge>& merges);
  void Finish(const Merge& merge, int shard, changes::Journal& journal);

  keyspace::Keyspace& keyspace_;
  std::map<std::pair<int, int>, keyspace::Table::Position> positions_;  // By shard and database.
};

}  // namespace footfall::series
