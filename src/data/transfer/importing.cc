#include "data/transfer/importing.h"

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "data/series/addition.h"
#include "data/series/editing.h"
#include "data/series/stored_rows.h"

namespace footfall::series {
namespace {

bool GoesOnFrom(const std::vector<rows::Bookmark>& stored, const rows::Bookmark& next) {
  const auto found = std::ranges::find(stored, next.id(), &rows::Bookmark::id);
  return next.lines_before == (found == stored.end() ? 0 : found->lines);
}

bool HasOtherViews(const Series& series, Day day, const std::vector<rows::Bookmark>& stored) {
  std::uint64_t imported = 0;
  for (const rows::Bookmark& bookmark : stored) imported += bookmark.views;
  if (std::cmp_greater(ViewsOf(series, day), imported)) return true;
  // What a roll-up has of one day cannot be told.
  const Ledger ledger = series.ReadLedger();
  return stored.empty() && std::ranges::any_of(kMeasures, [&](Measure measure) {
           return ledger.PartsOf(day, measure).Holders() != kNoRollUp;
         });
}

}  // namespace

rows::Bookmarks BookmarksOf(const Series& series, Day day) {
  rows::Bookmarks bookmarks;
  for (const Span span : {Span{Unit::kDay, day}, Span{Unit::kWeek, day}, Span{Unit::kMonth, day},
                          calendar::kAllTime}) {
    const StoredRows stored(series.details(), span);
    if (stored.table() != nullptr) bookmarks.Add(stored.table()->bookmarks(), day.number());
  }
  return bookmarks;
}

std::int64_t ViewsOf(const Series& series, Day day) {
  const StoredRows stored(series.details(), {Unit::kDay, day});
  const rows::Table* table = stored.table();
  auto views = static_cast<std::int64_t>(
      table != nullptr && table->contents().has_views ? table->views() : 0);
  if (HasStaleViews(series, series.ReadLedger(), day)) return views;
  series.ForEachKey(Measure::kViews, series.KeysIn(Measure::kViews, {day, day}),
                    [&](keyspace::KeyHandle& key, Span) {
                      views = std::max(views, key.value().ToInteger().value_or(0));
                    });
  return views;
}

std::optional<Failure> ImportBatch(const keyspace::Database& database, const Series& series,
                                   const Event& event, const Batch& batch) {
  RemoveExpiredTargets(database, series, event.targets);
  const std::vector<rows::Bookmark> stored = BookmarksOf(series, event.day).List();
  std::string key = series.KeyName(Measure::kVisitors, {Unit::kDay, event.day});
  if (!std::ranges::all_of(batch.rows.bookmarks().List(),
                           [&](const auto& next) { return GoesOnFrom(stored, next); })) {
    return Failure{Failure::Kind::kBookmarkMoved, std::move(key)};
  }
  if (batch.views > 0 && HasOtherViews(series, event.day, stored))
    return Failure{Failure::Kind::kOtherViews, std::move(key)};
  return AddBatch(database, series, event, batch);
}

std::optional<Failure> ReplaceDay(const keyspace::Database& database, const Series& series,
                                  const Event& event, const Batch& batch, const MayUse& may_write) {
  // Once the day is deleted, nothing may fail.
  RemoveExpiredTargets(database, series, event.targets);
  if (auto other = series.FindSharerOfViews())
    return Failure{Failure::Kind::kSharesViews, *std::move(other)};
  if (!event.targets.front().is_day()) {
    Ledger unused = series.ReadLedger();
    Addition addition(series, unused, event.day, event.targets);
    if (auto failure = addition.CheckSketches()) return failure;
    if (auto failure =
            series.policy().count_views ? addition.CheckViews(batch.views) : std::nullopt)
      return failure;
  }
  std::int64_t day_count = 0;
  if (auto failure = DeletePeriod(series, {{event.day, event.day}}, may_write, day_count))
    return failure;
  return AddBatch(database, series, event, batch);
}

}  // namespace footfall::series
