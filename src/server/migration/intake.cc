#include "server/migration/intake.h"

#include <spdlog/spdlog.h>

#include "base/numbers.h"
#include "base/text.h"
#include "data/keyspace/database.h"
#include "data/series/ledger_store.h"
#include "server/migration/durability.h"

namespace footfall::migration {

using Stage = Transfer::Stage;

absl::StatusOr<Transfer> Intake::Expect(const Transfer& move, std::string_view digest_of_policies) {
  const std::optional<Transfer> present = parts_.transfer();
  if (present && present->id == move.id && move.id == id_) return *present;
  if (present) return absl::UnavailableError("it has yet to finish with an earlier move");
  FOOTFALL_RETURN_IF_ERROR(CheckReady(move));
  FOOTFALL_RETURN_IF_ERROR(CheckGroupIsWhole(parts_));
  FOOTFALL_RETURN_IF_ERROR(CheckPolicies(digest_of_policies));
  spdlog::info("Slots {} are coming from group {}", cluster::PrintSlotSet(move.slots), move.group);
  id_ = move.id;
  term_ = parts_.replication.role().term();
  parts_.SetTransfer(move);
  return move;
}

absl::Status Intake::CheckReady(const Transfer& move) const {
  if (!parts_.settings.Get()->appendonly) return Error(kNeedsAof);
  const std::shared_ptr<const cluster::Layout> layout = parts_.topology.layout();
  const std::optional<std::size_t> source = layout->map().FindGroup(move.group);
  if (!layout->self || !source || layout->IsOwnGroup(*source) ||
      (move.slots & ~layout->map().groups()[*source].slots).any()) {
    return Error("its map does not give those slots to group {}", Quoted(move.group));
  }
  const keyspace::Database database(parts_.keyspace, 0, {});
  for (int slot = 0; slot < keyspace::kSlotCount; ++slot) {
    if (!move.slots[slot] || database.CountKeysInSlot(slot) == 0) continue;
    return Error(
        "it already has keys in slot {}, which no client can reach. If they are not needed, run "
        "footfall cluster purge {}",
        slot, layout->map().groups()[layout->self->group].name);
  }
  return absl::OkStatus();
}

// Under other policies, the series' days would be other days.
absl::Status Intake::CheckPolicies(std::string_view digest) const {
  if (digest != parts_.DigestOfPolicies())
    return absl::UnavailableError("its series policies differ; footfall cluster show says how");
  for (const calendar::Policy& policy : parts_.catalogue.stored_policies().in_force) {
    if (!parts_.catalogue.keyring().Serves(policy))
      return Error("it cannot count {}: {}", Quoted(policy.match),
                   series::DescribeLackOfKey(policy));
  }
  return absl::OkStatus();
}

absl::StatusOr<Transfer> Intake::FindCopy(std::string_view id) const {
  const std::optional<Transfer> present = parts_.transfer();
  if (present && present->id == id && id == id_ && term_ == parts_.replication.role().term() &&
      (present->stage == Stage::kCopying || present->stage == Stage::kWhole)) {
    return *present;
  }
  return Error("it has given the move up, after a restart, a failover, a flush or CLUSTER CANCEL");
}

absl::Status Intake::Import(std::string_view id, std::string_view batch,
                            absl::FunctionRef<absl::Status(resp::Arguments)> replay) {
  absl::StatusOr<Transfer> copy = FindCopy(id);
  if (!copy.ok()) return copy.status();
  // Its own keys must not be evicted for these. Small keys take a few times their commands' bytes.
  if (!parts_.keyspace.HasRoomFor(4 * batch.size())) return Error("it would be over maxmemory");
  if (std::exchange(copy->stage, Stage::kCopying) != Stage::kCopying) parts_.SetTransfer(*copy);

  id_.clear();  // Until the whole batch has been run.
  resp::RequestParser parser;
  for (; !batch.empty(); batch.remove_prefix(parser.request_bytes())) {
    const auto outcome = parser.Parse(batch, {config::kLargestBulkBytes});
    const resp::Arguments args = parser.arguments();
    if (outcome != resp::RequestParser::Outcome::kRequest || args.size() < 2)
      return Error("the batch is malformed");
    if (args[1].starts_with(keyspace::kLossTableKeyPrefix)) {
      FOOTFALL_RETURN_IF_ERROR(MergeLosses(args));
      continue;
    }
    const std::optional<int> slot = keyspace::HomeSlotOf(args[1]);
    if (!EqualsIgnoringCase(args[0], "script") && !(slot && copy->slots[*slot]))
      return Error("{} is not in the slots that are moving", Quoted(args[1]));
    FOOTFALL_RETURN_IF_ERROR(replay(args));
  }
  id_ = id;
  return absl::OkStatus();
}

// SET key cells, or SETRANGE key offset cells.
absl::Status Intake::MergeLosses(resp::Arguments args) const {
  const std::int64_t offset = args.size() == 4 ? ParseInteger(args[2]).value_or(-1) : 0;
  if (args.size() < 3 || offset < 0 || !series::FitsLossTable(offset, args.back()))
    return Error("{} is not a loss table", Quoted(args[1]));
  changes::Journal journal(parts_.persistence.changes());
  const keyspace::Database database(parts_.keyspace, 0, {.journal = &journal});
  series::MergeFoldedLosses(database.AsStored(), keyspace::PlaceOfReserved(args[1]).shard, offset,
                            args.back());
  journal.Commit();
  return absl::OkStatus();
}

absl::Status Intake::Seal(std::string_view id, std::string_view digest_of_policies) {
  absl::StatusOr<Transfer> copy = FindCopy(id);
  if (!copy.ok()) return copy.status();
  FOOTFALL_RETURN_IF_ERROR(CheckPolicies(digest_of_policies));
  if (std::exchange(copy->stage, Stage::kWhole) != Stage::kWhole) parts_.SetTransfer(*copy);
  return absl::OkStatus();
}

}  // namespace footfall::migration
