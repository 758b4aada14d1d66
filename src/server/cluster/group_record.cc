#include "server/cluster/group_record.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.h"
#include "base/words.h"

namespace footfall::cluster {
namespace {

constexpr std::string_view kStageNames[] = {"clearing", "copying", "whole", "given", "dropping"};

// False if the line is the map's.
absl::StatusOr<bool> ReadOwnLine(std::string_view line, GroupRecord& record) {
  const std::vector<std::string> words = SplitWords(line).value_or(std::vector<std::string>());
  const bool is_lacking = words.size() == 2 && words[0] == "lacking";
  if (!is_lacking && (words.size() != 5 || words[0] != "transfer")) return false;
  const absl::StatusOr<SlotSet> slots = ParseSlotSet(words[is_lacking ? 1 : 2]);
  if (!slots.ok()) return slots.status();
  if (is_lacking) {
    record.lacking = *slots;
    return true;
  }
  const auto* stage = std::ranges::find(kStageNames, words[1]);
  if (stage == std::end(kStageNames)) return Error("{} is not a stage", Quoted(words[1]));
  record.transfer = {static_cast<Transfer::Stage>(stage - kStageNames), *slots, words[3], words[4]};
  return true;
}

}  // namespace

std::string_view Transfer::stage_name() const { return kStageNames[static_cast<int>(stage)]; }

absl::StatusOr<GroupRecord> GroupRecord::Decode(std::string_view text) {
  GroupRecord record;
  std::string map_text;
  while (!text.empty()) {
    const std::string_view line = TakeLine(text);
    const absl::StatusOr<bool> is_own = ReadOwnLine(line, record);
    if (!is_own.ok()) return is_own.status();
    if (!*is_own) map_text.append(line).push_back('\n');
  }
  if (map_text.empty()) return record;
  absl::StatusOr<SlotMap> decoded = SlotMap::Decode(map_text);
  if (!decoded.ok()) return decoded.status();
  record.map = *std::move(decoded);
  return record;
}

std::string GroupRecord::Encode() const {
  std::string text = map.epoch() > 0 ? map.Encode() : "";
  if (lacking.any()) text += fmt::format("lacking {}\n", PrintSlotSet(lacking));
  if (transfer) {
    text += fmt::format("transfer {} {} {} {}\n", transfer->stage_name(),
                        PrintSlotSet(transfer->slots), transfer->group, transfer->id);
  }
  return text;
}

void GroupRecord::Adopt(SlotMap newer, const config::Address& self) {
  using enum Transfer::Stage;
  const SlotSet owned = SlotsOfNode(newer, self);
  SlotSet gained = owned & ~SlotsOfNode(map, self);
  if (transfer && transfer->stage == kWhole && (gained & transfer->slots).any()) {
    gained &= ~transfer->slots;
    transfer.reset();
  }
  // Slots that went on from there may have been claimed without their keys, so those stay.
  if (transfer && transfer->stage == kGiven) {
    for (int slot = 0; slot < keyspace::kSlotCount && !map.empty(); ++slot) {
      if (newer.EpochOf(slot) != map.EpochOf(slot)) transfer->slots.reset(slot);
    }
    if (transfer->slots.none()) transfer.reset();
  }
  lacking = (lacking | gained) & owned;
  map = std::move(newer);
}

SlotSet SlotsOfNode(const SlotMap& map, const config::Address& node) {
  const std::optional<NodeIndex> index = map.FindNode(node);
  return index ? map.groups()[index->group].slots : SlotSet();
}

}  // namespace footfall::cluster
