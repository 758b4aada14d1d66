// Which shard a key is in. Keys that share a hash tag share a shard, and any range of slots spreads
// over all shards. The keys of one series share a shard even without a tag, so that whoever may
// remove a day also holds its roll-ups and its views.
#pragma once

#include <string_view>

#include "keyspace/key.h"

namespace footfall::keyspace {

Place PlaceOfKey(std::string_view name);

// The shard of all its keys, and their slot too if it has a hash tag.
Place PlaceOfSeries(std::string_view name);

}  // namespace footfall::keyspace
