#pragma once

#include <optional>
#include <span>
#include <vector>

#include "data/series/failure.h"
#include "data/series/series.h"
#include "data/series/stored_fine.h"
#include "data/series/stored_intervals.h"
#include "sketch/hll/sketch.h"
#include "sketch/rows/table.h"

namespace footfall::series {

// When visitors came, and so where they go.
struct Event {
  Day day;
  std::optional<std::int64_t> time_ms;  // Empty if only the day is known.
  Spans targets;                        // From TargetsOf. It must not be empty.
};

// What an import has counted of one day.
struct Batch {
  std::vector<hll::Register> visitors;  // Not empty.
  std::optional<fine::Sketch> fine;     // The same visitors, at high precision.
  std::int64_t views = 0;
  rows::Table rows;
  std::optional<std::vector<IntervalTotal>> intervals;  // Empty if some lines had no time.
};

// UV.ADD, UV.VISIT, UV.MERGE and UV.IMPORT. `database` is the client's, whose look-ups remove keys
// that have expired. A failure adds nothing. `tokens` and `fine` are the same visitors at high
// precision, or else nothing.
std::optional<Failure> AddVisitors(const keyspace::Database& database, const Series& series,
                                   const Event& event, std::span<const hll::Register> visitors,
                                   std::span<const fine::Token> tokens);
std::optional<Failure> AddVisit(const keyspace::Database& database, const Series& series,
                                const Event& event, const rows::Visit& visit);
std::optional<Failure> MergeVisitors(const keyspace::Database& database, const Series& series,
                                     const Event& event, const hll::Sketch& visitors,
                                     const fine::Sketch* fine);
std::optional<Failure> AddBatch(const keyspace::Database& database, const Series& series,
                                const Event& event, const Batch& batch);

// What is written to a key that is past its deadline would go with it. The above call it
// themselves.
void RemoveExpiredTargets(const keyspace::Database& database, const Series& series,
                          const Spans& targets);

// For a client's command that gives a key visitors with no dimensions and no time, such as PFADD.
// Even if they raise no register, they may be new to a row or an hour. It does nothing unless the
// key is a day or a roll-up.
void NoteVisitorsWithoutDetails(const keyspace::Database& database, std::string_view key);

// The details of the series that the key belongs to, if it is a day or a roll-up that a client
// changes.
struct DatedKey {
  static std::optional<DatedKey> Of(const keyspace::Database& database, std::string_view key);

  // Call it when the client gives the key visitors.
  void NoteUndatedVisitors() const;

  DetailsOf details;
  Span span;
  Spelling spelling;
};

// Raises a key that is held as a sketch, and logs that. It overwrites `visitors`. False if no
// register rose.
inline bool RaiseSketch(const keyspace::Database& database, keyspace::KeyHandle& key,
                        std::span<hll::Register> visitors) {
  // Most visits raise nothing, and then need not pass the gate. One visitor needs only one search.
  const hll::Registers& registers = key.value().sketch()->registers();
  if (visitors.size() > 1) visitors = visitors.first(registers.KeepUncovered(visitors));
  if (visitors.empty()) return false;
  const hll::Slot slot = registers.Find(visitors.front().index);
  if (visitors.front().rank <= slot.rank) return false;
  key.Modify([&](keyspace::Value& value) {
    const std::size_t sparse_max_bytes = database.keyspace().sparse_max_bytes();
    value.sketch()->RaiseAt(slot, visitors.front(), sparse_max_bytes);
    if (visitors.size() > 1)
      visitors =
          visitors.first(1 + value.sketch()->RaiseAll(visitors.subspan(1), sparse_max_bytes));
  });
  database.LogRaised(key.name(), visitors);
  return true;
}

}  // namespace footfall::series
