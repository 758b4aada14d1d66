// Keeps the rows of each day and roll-up in a reserved key, which comes and goes with its sketch.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include <absl/functional/function_ref.h>

#include "base/run_map.h"
#include "data/series/names.h"
#include "data/series/reserved_key.h"
#include "sketch/rows/table.h"

namespace footfall::series {

rows::Limits RowLimitsOf(const Policy& policy);

// How far the rows of a span can be trusted.
enum class RowState {
  kWhole,
  kPartial,  // Its sketch has visitors who are in no row.
  kNone,     // It has no rows, or they have visitors that its sketch lacks, and so are not its own.
};

// The rows of one span. It needs the shard, and logs what it changes.
class StoredRows {
 public:
  StoredRows(const DetailsOf& details, Span span)
      : database_(details.database), stored_(details.Open("rows", span.number())) {}

  // Null if there are none.
  const rows::Table* table() const {
    return stored_.key.exists() ? stored_.key.value().rows() : nullptr;
  }
  std::size_t allocated_bytes() const {
    return stored_.key.exists() ? stored_.key.allocated_bytes() : 0;
  }
  // Only a Redis primary can change a sketch without a word to its rows, but it may have been one.
  RowState StateBeside(std::span<const hll::Sketch* const> sketches) const;

  // For these two, `is_first` says that the span had no visitors before. The visit may be
  // overwritten.
  void Add(rows::Visit& visit, rows::Limits limits, bool is_first);
  void Merge(const rows::Table& other, rows::Limits limits, bool is_first);

  void NoteVisitorsInNoRow();
  void Remove() { stored_.Remove(database_); }
  void MoveTo(StoredRows& other) { stored_.MoveTo(database_, other.stored_); }

 private:
  void MakeTable(bool is_first);
  // Calls `change(rows::Table&)`, which returns the bytes that it has added.
  void Append(absl::FunctionRef<std::string_view(rows::Table&)> change);
  void LogWhole();

  keyspace::Database database_;
  ReservedKey stored_;
};

// Visits those that exist, of the spans that have a value in `spans`.
void ForEachStoredRows(const DetailsOf& details, const RunMap& spans,
                       absl::FunctionRef<void(StoredRows&, Span)> visit);

}  // namespace footfall::series
