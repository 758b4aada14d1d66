#include "server/migration/sweeper.h"

#include <string>
#include <vector>

#include <spdlog/spdlog.h>

#include "data/keyspace/database.h"

namespace footfall::migration {

bool Sweeper::Step() {
  using enum Transfer::Stage;
  const std::shared_ptr<const cluster::Layout> layout = parts_.topology.layout();
  const std::optional<Transfer>& transfer = layout->record->transfer;
  if (transfer != transfer_ || parts_.replication.role().term() != term_) {
    transfer_ = transfer;
    term_ = parts_.replication.role().term();
    place_ = {};
    answer_ = {};
  }
  if (!transfer || !parts_.CheckLeads().ok()) return false;
  if (transfer->stage == kClearing || transfer->stage == kDropping) return DropSome(*transfer);
  if (!layout->map().FindGroup(transfer->group)) {
    Advance(*transfer, transfer->is_incoming() ? std::optional(kDropping) : std::nullopt);
  } else if (transfer->stage == kGiven) {
    AskWhetherHeld(*transfer);
  }
  return false;
}

void Sweeper::AskWhetherHeld(const Transfer& given) {
  using namespace std::chrono_literals;
  const auto now = std::chrono::steady_clock::now();
  if (answer_.valid()) {
    if (answer_.wait_for(0s) != std::future_status::ready) return;
    const remote::Peers::Answer answer = answer_.get();
    if (answer.ok() && !answer->is_error) Advance(given, Transfer::Stage::kDropping);
    next_question_ = now + 250ms;
  }
  const std::shared_ptr<const cluster::Layout> layout = parts_.topology.layout();
  const std::optional<std::size_t> group = layout->map().FindGroup(given.group);
  if (!group || now < next_question_) return;
  const cluster::Epoch epoch = layout->map().EpochOf(cluster::RangesOf(given.slots).front().first);
  answer_ = parts_.peers.Ask(
      layout->PrimaryOf(*group).address,
      {"PEER", "SETTLE", cluster::PrintSlotSet(given.slots), std::to_string(epoch)}, 5s);
}

bool Sweeper::DropSome(const Transfer& transfer) {
  constexpr std::size_t kKeysPerLock = 256;
  constexpr std::size_t kMostBytesAheadOfReplicas = std::size_t{8} << 20;
  if (place_.table == 2 * keyspace::kShardCount) {
    const bool is_clearing = transfer.stage == Transfer::Stage::kClearing;
    Advance(transfer, is_clearing ? std::optional(Transfer::Stage::kCopying) : std::nullopt);
    return false;
  }
  const int shard = place_.table / 2;
  const keyspace::ShardLock lock(parts_.keyspace, keyspace::OnlyShard(shard));
  if (!parts_.CheckWritable().ok() || parts_.transfer() != transfer) return false;

  changes::Journal journal(parts_.persistence.changes());
  const keyspace::Database database =
      keyspace::Database(parts_.keyspace, 0, {.journal = &journal}).AsStored();
  keyspace::Partition& partition = database.partition(shard);
  const keyspace::Table& table = (place_.table % 2 == 0 ? partition : partition.reserved()).table();
  std::vector<std::string> names;
  for (std::size_t seen = 0; seen < kKeysPerLock && place_.position < keyspace::Table::kEnd;) {
    place_.position = table.VisitBucket(place_.position, [&](const keyspace::Entry& entry) {
      ++seen;
      const std::optional<int> slot = keyspace::HomeSlotOf(entry.name());
      if (slot && transfer.slots[*slot] && parts_.keyspace.IsForeign(*slot))
        names.emplace_back(entry.name());
    });
  }
  for (const std::string& name : names) {
    database.Open(parts_.keyspace.MakeKey(name)).Remove();
    database.LogRemoval(name);
  }
  journal.Commit();
  if (place_.position == keyspace::Table::kEnd) place_ = {place_.table + 1};
  return names.empty() || !parts_.replication.feed().IsAnyReplicaBehind(kMostBytesAheadOfReplicas);
}

void Sweeper::Advance(const Transfer& from, std::optional<Transfer::Stage> to) const {
  const keyspace::ShardLock lock(parts_.keyspace, keyspace::kAllShards);
  if (!parts_.CheckWritable().ok() || parts_.transfer() != from ||
      parts_.replication.role().term() != term_) {
    return;
  }
  if (from.stage == Transfer::Stage::kDropping)
    spdlog::info("Dropped the keys of slots {}", cluster::PrintSlotSet(from.slots));
  parts_.SetTransfer(to ? std::optional(Transfer{*to, from.slots, from.group, from.id})
                        : std::nullopt);
}

}  // namespace footfall::migration
