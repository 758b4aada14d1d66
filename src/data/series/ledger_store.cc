#include "data/series/ledger_store.h"

#include <cstdint>
#include <string>

#include "data/keyspace/reserved.h"
#include "data/series/reserved_key.h"
#include "sketch/hll/register.h"

namespace footfall::series {
namespace {

using keyspace::Database;

constexpr std::size_t kCellCount = 4096;
constexpr std::size_t kCellBytes = 3;
// A shard keeps a ledger for each prefix, an eighth more, and this many besides.
constexpr std::size_t kSpareLedgers = 256;

// Unlike the keyspace's hash, this one is the same on every server.
std::size_t OffsetOfCell(std::string_view series) {
  return hll::Hash(series).index % kCellCount * kCellBytes;
}

void Fold(const Database& database, const std::string& series, int shard) {
  const std::optional<Day> last = FindLedger(database, series, shard).value_or(Ledger()).LastDay();
  if (last > FindFoldedLoss(database, series, shard)) {
    const int number = last->number() + 1;
    const std::string cell = {static_cast<char>(number >> 16), static_cast<char>(number >> 8),
                              static_cast<char>(number)};
    MergeFoldedLosses(database, shard, OffsetOfCell(series), cell);
  }
  ReservedKey stored(database, {keyspace::kLedgerKeyPrefix, series}, shard);
  stored.Remove(database);
}

}  // namespace

std::optional<Ledger> FindLedger(const Database& database, std::string_view series, int shard) {
  if (!database.partition(shard).has_reserved()) return std::nullopt;
  ReservedKey stored(database, {keyspace::kLedgerKeyPrefix, series}, shard);
  if (!stored.key.exists()) return std::nullopt;
  if (std::optional<Ledger> ledger = Ledger::Decode(stored.bytes())) return ledger;
  return Ledger::LostUpTo(calendar::Zone().DayAt(database.context().now_ms) + 1);
}

std::size_t LedgerBytes(const Database& database, std::string_view series, int shard) {
  if (!database.partition(shard).has_reserved()) return 0;
  const ReservedKey stored(database, {keyspace::kLedgerKeyPrefix, series}, shard);
  return stored.key.exists() ? stored.key.allocated_bytes() : 0;
}

void StoreLedger(const Database& database, std::string_view series, int shard,
                 const Ledger& ledger) {
  if (ledger.empty() && !database.partition(shard).has_reserved()) return;
  ReservedKey stored(database, {keyspace::kLedgerKeyPrefix, series}, shard);
  // An empty ledger is still needed to say that the loss table does not apply.
  if (ledger.empty() && !FindFoldedLoss(database, series, shard)) return stored.Remove(database);
  const std::string bytes = ledger.Encode();
  if (bytes == stored.bytes()) return;
  stored.key.Set(keyspace::Value::FromBytes(bytes), keyspace::kNoDeadline);
  database.Log({"SET", stored.name, bytes});
}

std::optional<Day> FindFoldedLoss(const Database& database, std::string_view series, int shard) {
  if (!database.partition(shard).has_reserved()) return std::nullopt;
  ReservedKey table(database, {keyspace::kLossTableKeyPrefix, std::to_string(shard)}, shard);
  const std::string_view cells = table.bytes();
  if (cells.empty() || cells.size() < OffsetOfCell(series) + kCellBytes) return std::nullopt;
  int number = 0;
  for (const unsigned char byte : cells.substr(OffsetOfCell(series), kCellBytes))
    number = number << 8 | byte;
  return number == 0 ? std::nullopt : std::optional(Day::FromNumber(number - 1));
}

void MergeFoldedLosses(const Database& database, int shard, std::size_t offset,
                       std::string_view cells) {
  ReservedKey table(database, {keyspace::kLossTableKeyPrefix, std::to_string(shard)}, shard);
  const std::string_view stored = table.bytes().substr(std::min(offset, table.bytes().size()));
  std::string merged(cells);
  // The high byte comes first, so the later day is the greater string.
  for (std::size_t at = 0; at + kCellBytes <= std::min(stored.size(), cells.size());
       at += kCellBytes) {
    merged.replace(at, kCellBytes,
                   std::max(stored.substr(at, kCellBytes), cells.substr(at, kCellBytes)));
  }
  if (stored.starts_with(merged)) return;
  if (!table.key.exists()) table.key.Set(keyspace::Value::FromBytes(""), keyspace::kNoDeadline);
  table.key.Modify([&](keyspace::Value& value) { value.Write(offset, merged); });
  database.Log({"SETRANGE", table.name, std::to_string(offset), merged});
}

bool FitsLossTable(std::size_t offset, std::string_view cells) {
  return offset % kCellBytes == 0 && cells.size() % kCellBytes == 0 &&
         offset <= kCellCount * kCellBytes && cells.size() <= kCellCount * kCellBytes - offset;
}

// Past the limit, at least one ledger in nine can go, so random keys soon find it.
void FoldSurplusLedgers(const Database& database, std::string_view at_hand, int shard) {
  constexpr int kMostTries = 256;
  keyspace::Partition& partition = database.partition(shard);
  if (!partition.has_reserved()) return;
  const keyspace::Table& reserved = partition.reserved().table();
  const std::size_t prefixes = partition.directory().table().size();
  for (int tries = 0; tries < kMostTries && reserved.size() - partition.detail_count() >
                                                prefixes + prefixes / 8 + kSpareLedgers;
       ++tries) {
    const std::string_view name = reserved.RandomEntry().name();
    if (!name.starts_with(keyspace::kLedgerKeyPrefix) || partition.IsForeign(name)) continue;
    const std::string series{name.substr(keyspace::kLedgerKeyPrefix.size())};
    const keyspace::Prefix* prefix = partition.directory().Find(series);
    if (series != at_hand && (prefix == nullptr || !prefix->has_sketch()))
      Fold(database, series, shard);
  }
}

}  // namespace footfall::series
