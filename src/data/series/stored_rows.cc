#include "data/series/stored_rows.h"

#include <algorithm>
#include <functional>

namespace footfall::series {

rows::Limits RowLimitsOf(const Policy& policy) {
  return {
      .values = static_cast<std::size_t>(policy.max_values.value_or(calendar::kDefaultMaxValues)),
      .rows = static_cast<std::size_t>(policy.max_rows.value_or(calendar::kDefaultMaxRows))};
}

RowState StoredRows::StateBeside(std::span<const hll::Sketch* const> sketches) const {
  if (table() == nullptr) return RowState::kNone;
  const RowState if_same = table()->contents().is_whole ? RowState::kWhole : RowState::kPartial;
  if (sketches.size() == 1 && table()->visitors().IsSameAs(sketches.front()->registers()))
    return if_same;

  hll::Union own(table()->visitors());
  hll::Union all;
  for (const hll::Sketch* sketch : sketches) all.Add(sketch->registers());
  if (own.ranks() == all.ranks()) return if_same;
  return std::ranges::equal(own.ranks(), all.ranks(), std::less_equal()) ? RowState::kPartial
                                                                         : RowState::kNone;
}

void StoredRows::Add(rows::Visit& visit, rows::Limits limits, bool is_first) {
  MakeTable(is_first);
  Append([&](rows::Table& own) { return own.Add(visit, limits); });
}

void StoredRows::Merge(const rows::Table& other, rows::Limits limits, bool is_first) {
  MakeTable(is_first);
  std::string bytes;
  Append([&](rows::Table& own) -> std::string_view {
    own.Merge(other, limits, database_.logs() ? &bytes : nullptr);
    return bytes;
  });
}

void StoredRows::NoteVisitorsInNoRow() {
  if (table() != nullptr && table()->contents().is_whole) Append(&rows::Table::NoteVisitorsInNoRow);
}

// Its creation is logged by the APPEND that follows.
void StoredRows::MakeTable(bool is_first) {
  if (table() != nullptr && !is_first) return;
  Remove();
  stored_.key.Set(keyspace::Value::RowsFromBytes(""), keyspace::kNoDeadline);
  if (!is_first) NoteVisitorsInNoRow();
}

void StoredRows::Append(absl::FunctionRef<std::string_view(rows::Table&)> change) {
  std::string_view bytes;
  bool sends_whole = false;
  stored_.key.Modify([&](keyspace::Value& value) {
    bytes = change(*value.rows());
    sends_whole = database_.logs() && value.rows()->IsWorthSendingWhole(bytes.size());
  });
  if (sends_whole) return LogWhole();
  if (!bytes.empty()) database_.Log({"APPEND", stored_.name, bytes});
}

void StoredRows::LogWhole() {
  if (database_.logs()) database_.Log({"SET", stored_.name, stored_.bytes()});
}

void ForEachStoredRows(const DetailsOf& details, const RunMap& spans,
                       absl::FunctionRef<void(StoredRows&, Span)> visit) {
  for (const RunMap::Run& run : spans.runs()) {
    for (int number = run.first; number <= run.last && details.may_exist(); ++number) {
      const Span span = Span::FromNumber(number);
      if (StoredRows rows(details, span); rows.table() != nullptr) visit(rows, span);
    }
  }
}

}  // namespace footfall::series
