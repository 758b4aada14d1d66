#include "data/keyspace/reserved.h"

#include <cstdint>

#include "base/numbers.h"
#include "data/keyspace/placement.h"

namespace footfall::keyspace {

Place PlaceOfReserved(std::string_view name) {
  Place place{.slot = 0, .shard = 0};
  if (name.starts_with(kLedgerKeyPrefix)) {
    place = PlaceOfSeries(name.substr(kLedgerKeyPrefix.size()));
  } else if (name.starts_with(kLossTableKeyPrefix)) {
    const std::uint64_t shard = ParseInteger(name.substr(kLossTableKeyPrefix.size())).value_or(0);
    place = PlaceInSlot(static_cast<std::uint16_t>(shard % kShardCount));
  }
  place.is_reserved = true;
  return place;
}

}  // namespace footfall::keyspace
