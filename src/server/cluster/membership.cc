#include "server/cluster/membership.h"

#include <string>
#include <utility>

#include <spdlog/spdlog.h>

#include "data/keyspace/database.h"

namespace footfall::cluster {
namespace {

keyspace::KeyHandle OpenRecordKey(keyspace::Keyspace& keyspace, int database = 0) {
  return keyspace::Database(keyspace, database, keyspace::Context{}.AsStored())
      .Open(keyspace.MakeKey(keyspace::kClusterKey));
}

absl::StatusOr<GroupRecord> RecordIn(const keyspace::KeyHandle& key) {
  std::string scratch;
  return GroupRecord::Decode(key.exists() ? key.value().View(scratch) : "");
}

// Those that the settings give to the node's group, and the stored map to other groups than that.
SlotSet SlotsKnownToBeElsewhere(const SlotMap& configured, const config::Address& node,
                                const SlotMap& stored) {
  const std::optional<NodeIndex> self = configured.FindNode(node);
  if (!self) return {};
  const Group& own = configured.groups()[self->group];
  const std::optional<std::size_t> namesake = stored.FindGroup(own.name);
  return namesake ? own.slots & ~stored.groups()[*namesake].slots : SlotSet();
}

}  // namespace

absl::StatusOr<GroupRecord> Membership::ReadKey() const {
  return RecordIn(OpenRecordKey(keyspace_));
}

SlotSet Membership::SlotsMovedByStaged() const {
  if (!topology_.enabled()) return {};
  const std::shared_ptr<const Layout> own = topology_.layout();
  const absl::StatusOr<GroupRecord> staged =
      RecordIn(OpenRecordKey(keyspace_, keyspace_.StagingOf(0)));
  if (!staged.ok() || own->map().empty() || !staged->map.FindNode(own->own_address)) return {};
  SlotSet moved = ~SlotsOfNode(staged->map, own->own_address);
  for (int slot = 0; slot < keyspace::kSlotCount; ++slot) {
    if (staged->map.EpochOf(slot) < own->map().EpochOf(slot)) moved.reset(slot);
  }
  return moved;
}

absl::Status Membership::Load() const {
  if (!topology_.enabled()) return absl::OkStatus();
  absl::StatusOr<GroupRecord> stored = ReadKey();
  if (!stored.ok())
    return Annotate(stored.status(), "cannot read the slot map that is stored with the data");

  SlotMap first = topology_.first_map();
  // As when a backup is restored into another cluster, or the nodes' addresses have changed.
  if (!stored->map.empty() && !first.empty() &&
      !stored->map.FindNode(topology_.layout()->own_address)) {
    spdlog::warn("The slot map that is stored with the data lacks this node, so it is ignored");
    *stored = {.lacking =
                   SlotsKnownToBeElsewhere(first, topology_.layout()->own_address, stored->map)};
  }
  if (stored->map.empty()) stored->map = std::move(first);
  Apply(*std::move(stored));
  return absl::OkStatus();
}

void Membership::WriteKey(const GroupRecord& record, changes::Journal& journal) const {
  const std::string text = record.Encode();
  keyspace::KeyHandle key = OpenRecordKey(keyspace_);
  if (!text.empty()) {
    key.Set(keyspace::Value::FromBytes(text), keyspace::kNoDeadline);
    journal.Add(0, {{"SET", keyspace::kClusterKey, text}});
  } else if (key.exists()) {
    key.Remove();
    journal.Add(0, {{"DEL", keyspace::kClusterKey}});
  }
}

void Membership::Store(GroupRecord record, changes::Journal& journal) const {
  WriteKey(record, journal);
  Apply(std::move(record));
}

absl::Status Membership::Merge(const SlotMap& other, changes::Journal& journal) const {
  GroupRecord changed = record();
  absl::StatusOr<std::optional<SlotMap>> merged = changed.map.MergedWith(other);
  if (!merged.ok()) return merged.status();
  if (std::optional<SlotMap>& newer = *merged) {
    changed.Adopt(*std::move(newer), topology_.layout()->own_address);
    Store(std::move(changed), journal);
  }
  return absl::OkStatus();
}

void Membership::RestoreAfterFlush(changes::Journal& journal) const {
  if (!topology_.enabled()) return;
  GroupRecord changed = record();
  changed.transfer.reset();
  Store(std::move(changed), journal);
}

void Membership::Apply(GroupRecord record) const {
  const std::shared_ptr<const Layout> before = topology_.layout();
  const SlotSet held = SlotsOfNode(record.map, before->own_address) & ~record.lacking;
  if (record.map.epoch() != before->map().epoch()) {
    spdlog::info("The slot map is at epoch {}, and this group has {}", record.map.epoch(),
                 held.any() ? "slots " + PrintSlotSet(held) : "no slots");
  }
  keyspace_.SetForeignSlots(~held);
  topology_.SetRecord(std::move(record));
}

}  // namespace footfall::cluster
