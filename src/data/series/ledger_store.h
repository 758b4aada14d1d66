// Keeps ledgers in reserved keys, one for each series that needs one.
//
// Series come and go, and their ledgers must not pile up. So those of series that have no sketch
// left are in time *folded* into their shard's loss table. That has a cell for each of 4,096 hashes
// of a name: three bytes, high one first, that hold one more than the last day lost, or 0.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "data/keyspace/database.h"
#include "data/series/ledger.h"

namespace footfall::series {

// Each needs the shard, and a database that is seen as stored. Those that change it log that.

// Empty if the series has none of its own. One that cannot be read says that every day is lost.
std::optional<Ledger> FindLedger(const keyspace::Database& database, std::string_view series,
                                 int shard);
std::size_t LedgerBytes(const keyspace::Database& database, std::string_view series, int shard);
// Changes nothing if that is what is stored.
void StoreLedger(const keyspace::Database& database, std::string_view series, int shard,
                 const Ledger& ledger);

// The last day that this series, or another with the same hash, had lost when it was folded.
std::optional<Day> FindFoldedLoss(const keyspace::Database& database, std::string_view series,
                                  int shard);

// Takes the later day of each cell, from a part of another server's table. It must fit.
void MergeFoldedLosses(const keyspace::Database& database, int shard, std::size_t offset,
                       std::string_view cells);
bool FitsLossTable(std::size_t offset, std::string_view cells);

// Folds ledgers of series that have no sketch left, while the shard has far more ledgers than
// series. It spares that of the series at hand.
void FoldSurplusLedgers(const keyspace::Database& database, std::string_view at_hand, int shard);

}  // namespace footfall::series
