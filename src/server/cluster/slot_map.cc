#include "server/cluster/slot_map.h"

#include <algorithm>
#include <set>

#include "base/sha1.h"
#include "data/keyspace/slot.h"

namespace footfall::cluster {
namespace {

constexpr std::uint16_t kNoGroup = UINT16_MAX;

absl::Status CheckNothingRepeats(std::span<const config::ClusterGroup> groups) {
  std::set<std::string> names;
  std::set<std::string> nodes;
  for (const config::ClusterGroup& group : groups) {
    if (!names.insert(group.name).second) return Error("two groups are named {}", group.name);
    for (const config::Address& node : group.nodes) {
      if (!nodes.insert(node.ToString()).second) return Error("{} is there twice", node.ToString());
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::uint16_t>> AssignSlots(
    std::span<const config::ClusterGroup> groups) {
  std::vector<std::uint16_t> owners(keyspace::kSlotCount, kNoGroup);
  for (std::uint16_t index = 0; const config::ClusterGroup& group : groups) {
    for (const config::SlotRange range : group.slots) {
      for (int slot = range.first; slot <= range.last; ++slot) {
        if (owners[slot] != kNoGroup) {
          return Error("slot {} is given to group {} and again to group {}", slot,
                       groups[owners[slot]].name, group.name);
        }
        owners[slot] = index;
      }
    }
    ++index;
  }
  const auto gap = std::ranges::find(owners, kNoGroup);
  if (gap == owners.end()) return owners;
  const auto after = std::find_if(gap, owners.end(), [](int owner) { return owner != kNoGroup; });
  return Error("slots {}-{} are in no group", gap - owners.begin(), after - owners.begin() - 1);
}

}  // namespace

absl::StatusOr<SlotMap> SlotMap::Create(std::span<const config::ClusterGroup> groups) {
  static_assert(config::kLastSlot + 1 == keyspace::kSlotCount);
  FOOTFALL_RETURN_IF_ERROR(CheckNothingRepeats(groups));
  absl::StatusOr<std::vector<std::uint16_t>> owners = AssignSlots(groups);
  if (!owners.ok()) return owners.status();

  SlotMap map;
  map.group_of_slot_ = *std::move(owners);
  for (const config::ClusterGroup& given : groups) {
    Group& group = map.groups_.emplace_back(Group{.name = given.name});
    for (const config::Address& address : given.nodes) {
      group.nodes.push_back({Sha1Hex(address.ToString()), address});
    }
  }
  for (int slot = 0; slot < keyspace::kSlotCount; ++slot) {
    std::vector<config::SlotRange>& ranges = map.groups_[map.GroupOf(slot)].slots;
    if (ranges.empty() || ranges.back().last + 1 < slot) ranges.push_back({slot, slot});
    ranges.back().last = slot;
  }
  return map;
}

}  // namespace footfall::cluster
