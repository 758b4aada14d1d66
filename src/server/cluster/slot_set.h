// Sets of slots as text, such as "0-99,200".
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "data/keyspace/slot.h"
#include "server/config/settings.h"

namespace footfall::cluster {

using keyspace::SlotSet;

// It accepts untrusted text. An empty set is an error.
absl::StatusOr<SlotSet> ParseSlotSet(std::string_view text);
std::string PrintSlotSet(const SlotSet& slots);

// In order, and joined where they touch.
std::vector<config::SlotRange> RangesOf(const SlotSet& slots);

}  // namespace footfall::cluster
