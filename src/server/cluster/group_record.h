// What a group's data says about the cluster. It is a reserved key, so that it changes in one step
// with the keys, and reaches the AOF, snapshots and replicas along with them. Its value is the slot
// map, unless that is still the settings', and then these lines where they apply:
//
//   lacking SLOTS
//   transfer STAGE SLOTS GROUP ID
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/status.h"
#include "server/cluster/slot_map.h"

namespace footfall::cluster {

// Keys that are here although their slots are not this group's. A group has one at a time.
struct Transfer {
  enum class Stage {
    // On the group that gets the slots.
    kClearing,  // What an earlier move has left in them is being dropped.
    kCopying,
    kWhole,  // Every key is here, so the slots can be taken when the map gives them.
    // On the group that has given them away, until the other is known to hold them.
    kGiven,
    // On either.
    kDropping,
  };

  bool is_incoming() const { return stage <= Stage::kWhole; }
  std::string_view stage_name() const;
  bool operator==(const Transfer&) const = default;

  Stage stage;
  SlotSet slots;
  std::string group;  // The other one.
  std::string id;
};

struct GroupRecord {
  // It accepts untrusted text.
  static absl::StatusOr<GroupRecord> Decode(std::string_view text);
  // Empty if there is nothing to store.
  std::string Encode() const;

  // Takes a newer map, as the node with that address.
  void Adopt(SlotMap newer, const config::Address& self);

  SlotMap map;
  // Slots that the map gives to this group, but whose keys are not here, as when its data is from
  // before they came. To serve them would be to answer 0.
  SlotSet lacking;
  std::optional<Transfer> transfer;
};

// Those that the map gives to the group of that node.
SlotSet SlotsOfNode(const SlotMap& map, const config::Address& node);

}  // namespace footfall::cluster
