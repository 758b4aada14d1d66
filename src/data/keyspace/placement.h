// Which shard a key is in. Keys that share a hash tag share a shard, and any range of slots spreads
// over all shards. The keys of one series share a shard even without a tag, so that whoever may
// remove a day also holds its roll-ups and its views.
#pragma once

#include <cstdint>
#include <string_view>

#include "data/keyspace/key.h"

namespace footfall::keyspace {

inline Place PlaceInSlot(std::uint16_t slot) {
  return {slot, static_cast<std::uint8_t>(slot % kShardCount)};
}

Place PlaceOfKey(std::string_view name);

// The shard of all its keys, and their slot too if it has a hash tag.
Place PlaceOfSeries(std::string_view name);

}  // namespace footfall::keyspace
