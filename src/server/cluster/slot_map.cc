#include "server/cluster/slot_map.h"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "base/numbers.h"
#include "base/random.h"
#include "base/sha1.h"
#include "base/text.h"
#include "base/words.h"
#include "server/config/peer_fields.h"

namespace footfall::cluster {
namespace {

constexpr std::string_view kIdOfConfigured = "configured";
constexpr Epoch kLastEpoch = Epoch{1} << 53;

absl::StatusOr<Epoch> ParseEpoch(std::string_view text) {
  const Epoch epoch = ParseInteger(text).value_or(-1);
  if (epoch < 0 || epoch > kLastEpoch) return Error("{} is not an epoch", Quoted(text));
  return epoch;
}

// A group that is renamed in the settings, one node at a time, is still the same owner.
bool IsSameOwner(const Group& one, const Group& other) {
  return one.name == other.name || std::ranges::find_first_of(one.nodes, other.nodes, {}, &Node::id,
                                                              &Node::id) != one.nodes.end();
}

}  // namespace

struct SlotMap::Draft {
  struct Members {
    std::string name;
    Epoch epoch;
    std::vector<config::Address> nodes;
  };
  struct Share {
    std::string name;  // Empty: nobody's.
    Epoch epoch = 0;
  };

  absl::Status SetMembers(std::string_view name, Epoch epoch, std::span<const std::string> nodes) {
    std::vector<config::ClusterGroup> parsed;
    if (nodes.empty() && !config::LooksLikeHost(name)) return Error("{} is no name", Quoted(name));
    if (!nodes.empty()) FOOTFALL_RETURN_IF_ERROR(AddGroup(name, "0", nodes, parsed));
    Take({std::string(name), epoch,
          parsed.empty() ? std::vector<config::Address>() : parsed.front().nodes});
    return absl::OkStatus();
  }

  // Unless it has them from that epoch or a later one.
  void Take(const Members& members) {
    const auto found = std::ranges::find(groups, members.name, &Members::name);
    if (found == groups.end()) return groups.push_back(members);
    if (members.epoch > found->epoch) *found = members;
  }

  absl::Status Give(config::SlotRange range, const Share& share) {
    for (int slot = range.first; slot <= range.last; ++slot) {
      if (!shares[slot].name.empty()) {
        return Error("slot {} is given to group {} and again to group {}", slot, shares[slot].name,
                     share.name);
      }
      shares[slot] = share;
    }
    return absl::OkStatus();
  }

  absl::Status ReadLine(std::string_view line) {
    const std::vector<std::string> words = SplitWords(line).value_or(std::vector<std::string>());
    if (words.size() == 2 && words[0] == "cluster" && config::LooksLikeHost(words[1])) {
      id = words[1];
      return absl::OkStatus();
    }
    if (words.size() >= 3 && words[0] == "group") {
      const absl::StatusOr<Epoch> epoch = ParseEpoch(words[2]);
      return epoch.ok() ? SetMembers(words[1], *epoch, std::span(words).subspan(3))
                        : epoch.status();
    }
    const auto ranges =
        words.size() == 4 && words[0] == "slots" ? config::ParseSlots(words[1]) : std::nullopt;
    if (!ranges) return Error("{} is not a line of a slot map", Quoted(line));
    const absl::StatusOr<Epoch> epoch = ParseEpoch(words[3]);
    if (!epoch.ok()) return epoch.status();
    for (const config::SlotRange range : *ranges)
      FOOTFALL_RETURN_IF_ERROR(Give(range, {words[2], *epoch}));
    return absl::OkStatus();
  }

  std::string id;
  std::vector<Members> groups;
  std::vector<Share> shares = std::vector<Share>(keyspace::kSlotCount);
};

absl::StatusOr<SlotMap> SlotMap::Build(const Draft& draft) {
  static_assert(config::kLastSlot + 1 == keyspace::kSlotCount);
  SlotMap map;
  map.id_ = draft.id;
  std::set<std::string> addresses;
  std::map<std::string_view, std::size_t> indexes;
  for (const Draft::Members& members : draft.groups) {
    if (members.nodes.empty()) {
      map.removed_[members.name] = members.epoch;
      continue;
    }
    indexes[members.name] = map.groups_.size();
    Group& group = map.groups_.emplace_back(Group{.name = members.name, .epoch = members.epoch});
    for (const config::Address& node : members.nodes) {
      if (!addresses.insert(node.ToString()).second)
        return Error("{} is there twice", node.ToString());
      group.nodes.push_back({Sha1Hex(node.ToString()), node});
    }
  }
  SlotSet unowned;
  for (int slot = 0; const Draft::Share& share : draft.shares) {
    const auto index = indexes.find(share.name);
    (index == indexes.end() ? unowned : map.groups_[index->second].slots).set(slot++);
    if (index != indexes.end()) map.owners_.push_back({index->second, share.epoch});
  }
  if (unowned.none()) return map;
  const config::SlotRange gap = RangesOf(unowned).front();
  return Error("slots {}-{} are in no group", gap.first, gap.last);
}

SlotMap::Draft SlotMap::ToDraft() const {
  Draft draft{.id = id_};
  for (const Group& group : groups_) {
    Draft::Members& members = draft.groups.emplace_back(Draft::Members{group.name, group.epoch});
    for (const Node& node : group.nodes) members.nodes.push_back(node.address);
  }
  for (const auto& [name, since] : removed_) draft.groups.push_back({name, since});
  for (std::size_t slot = 0; slot < owners_.size(); ++slot)
    draft.shares[slot] = {groups_[owners_[slot].group].name, owners_[slot].epoch};
  return draft;
}

absl::StatusOr<SlotMap> SlotMap::Create(std::span<const config::ClusterGroup> groups) {
  Draft draft{.id = std::string(kIdOfConfigured)};
  for (const config::ClusterGroup& group : groups) {
    if (std::ranges::count(draft.groups, group.name, &Draft::Members::name) > 0)
      return Error("two groups are named {}", group.name);
    draft.Take({group.name, 0, group.nodes});
    for (const config::SlotRange range : group.slots)
      FOOTFALL_RETURN_IF_ERROR(draft.Give(range, {group.name}));
  }
  return Build(draft);
}

absl::StatusOr<SlotMap> SlotMap::Found(std::string_view group, std::span<const std::string> nodes) {
  Draft draft{.id = RandomId()};
  FOOTFALL_RETURN_IF_ERROR(draft.SetMembers(group, 1, nodes));
  FOOTFALL_RETURN_IF_ERROR(draft.Give({0, config::kLastSlot}, {std::string(group), 1}));
  return Build(draft);
}

absl::StatusOr<SlotMap> SlotMap::Decode(std::string_view text) {
  Draft draft;
  while (!text.empty()) {
    const std::string_view line = TakeLine(text);
    FOOTFALL_RETURN_IF_ERROR(draft.ReadLine(line));
  }
  if (draft.id.empty()) return Error("the slot map does not name its cluster");
  return Build(draft);
}

std::string SlotMap::Encode() const {
  if (empty()) return "";
  std::string text = fmt::format("cluster {}\n", id_);
  for (const Group& group : groups_) {
    text += fmt::format("group {} {}", group.name, group.epoch);
    for (const Node& node : group.nodes) text += ' ' + node.address.ToString();
    text += '\n';
  }
  for (const auto& [name, since] : removed_) text += fmt::format("group {} {}\n", name, since);
  for (std::size_t first = 0, end = 1; first < owners_.size(); ++end) {
    const auto [group, since] = owners_[first];
    if (end < owners_.size() && owners_[end].group == group && owners_[end].epoch == since)
      continue;
    text += fmt::format("slots {}-{} {} {}\n", first, end - 1, groups_[group].name, since);
    first = end;
  }
  return text;
}

// Those that began in the settings all have one id, and are told apart by their nodes.
bool SlotMap::IsOfSameCluster(const SlotMap& other) const {
  if (other.id_ != id_) return false;
  return id_ != kIdOfConfigured || std::ranges::any_of(groups_, [&](const Group& group) {
           return std::ranges::any_of(group.nodes, [&](const Node& node) {
             return other.FindNode(node.address).has_value();
           });
         });
}

Epoch SlotMap::epoch() const {
  Epoch latest = 0;
  for (const Group& group : groups_) latest = std::max(latest, group.epoch);
  for (const auto& [name, since] : removed_) latest = std::max(latest, since);
  for (const Owner& owner : owners_) latest = std::max(latest, owner.epoch);
  return latest;
}

std::optional<std::size_t> SlotMap::FindGroup(std::string_view name) const {
  const auto found = std::ranges::find(groups_, name, &Group::name);
  if (found == groups_.end()) return std::nullopt;
  return found - groups_.begin();
}

std::optional<NodeIndex> SlotMap::FindNode(const config::Address& address) const {
  for (std::size_t group = 0; group < groups_.size(); ++group) {
    for (std::size_t node = 0; node < groups_[group].nodes.size(); ++node) {
      if (groups_[group].nodes[node].address == address) return NodeIndex{group, node};
    }
  }
  return std::nullopt;
}

void SlotMap::Assign(const SlotSet& slots, std::size_t group) {
  const Owner owner{group, epoch() + 1};
  for (int slot = 0; slot < keyspace::kSlotCount; ++slot) {
    if (slots[slot]) owners_[slot] = owner;
  }
  for (Group& each : groups_) each.slots &= ~slots;
  groups_[group].slots |= slots;
}

absl::StatusOr<SlotMap> SlotMap::WithNodes(std::string_view group,
                                           std::span<const std::string> nodes) const {
  const std::optional<std::size_t> index = FindGroup(group);
  if (nodes.empty() && !index) return Error("there is no group {}", Quoted(group));
  if (nodes.empty() && index && groups_[*index].slots.any())
    return Error("group {} still has slots {}", group, PrintSlotSet(groups_[*index].slots));
  Draft draft = ToDraft();
  FOOTFALL_RETURN_IF_ERROR(draft.SetMembers(group, epoch() + 1, nodes));
  return Build(draft);
}

bool SlotMap::IsBehind(const SlotMap& other) const {
  const auto is_news = [&](const std::string& group, Epoch since) {
    const std::optional<std::size_t> index = FindGroup(group);
    const auto removed = removed_.find(group);
    return since > (index                       ? groups_[*index].epoch
                    : removed != removed_.end() ? removed->second
                                                : 0);
  };
  return !std::ranges::equal(owners_, other.owners_, std::greater_equal(), &Owner::epoch,
                             &Owner::epoch) ||
         std::ranges::any_of(other.groups_, [&](auto& it) { return is_news(it.name, it.epoch); }) ||
         std::ranges::any_of(other.removed_,
                             [&](auto& it) { return is_news(it.first, it.second); });
}

absl::StatusOr<std::optional<SlotMap>> SlotMap::MergedWith(const SlotMap& other) const {
  if (other.empty()) return std::nullopt;
  if (empty()) return other;
  if (!IsOfSameCluster(other)) return Error("its map is that of another cluster");
  if (!IsBehind(other)) return std::nullopt;

  Draft draft = ToDraft();
  const Draft theirs = other.ToDraft();
  std::set<std::string_view> gainers;
  for (std::size_t slot = 0; slot < draft.shares.size(); ++slot) {
    if (theirs.shares[slot].epoch <= draft.shares[slot].epoch) continue;
    draft.shares[slot] = theirs.shares[slot];
    gainers.insert(theirs.shares[slot].name);
  }
  // A group that is only in the other's settings is no news.
  for (const Draft::Members& members : theirs.groups) {
    if (members.epoch > 0 || gainers.contains(members.name)) draft.Take(members);
  }
  absl::StatusOr<SlotMap> merged = Build(draft);
  if (!merged.ok()) return Annotate(merged.status(), "its map does not fit this one");
  return *std::move(merged);
}

SlotMap::Differences SlotMap::CompareWith(const SlotMap& other) const {
  Differences differences;
  if (!IsOfSameCluster(other)) return differences;
  for (const Group& own : groups_) {
    for (const Group& theirs : other.groups_) {
      const SlotSet shared = own.slots & theirs.slots;
      if (shared.none() || IsSameOwner(own, theirs)) continue;
      for (int slot = 0; slot < keyspace::kSlotCount; ++slot) {
        if (!shared[slot] || other.EpochOf(slot) < EpochOf(slot)) continue;
        (other.EpochOf(slot) == EpochOf(slot) ? differences.disputed : differences.outdated)
            .set(slot);
      }
    }
  }
  return differences;
}

}  // namespace footfall::cluster
