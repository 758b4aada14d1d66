#include "keyspace/placement.h"

#include <cstdint>

#include "calendar/span.h"
#include "keyspace/slot.h"

namespace footfall::keyspace {
namespace {

// A series and its views differ in a "uv" that becomes "pv", or in a ":pv" at the end. So the hash
// leaves those four bytes out.
std::uint16_t ShardOfUntagged(std::string_view prefix) {
  std::uint32_t hash = 0;
  for (const unsigned char c : prefix) {
    if (c != 'u' && c != 'p' && c != 'v' && c != ':') hash = hash * 33 + c;
  }
  constexpr std::uint32_t kGoldenRatio = 0x9e3779b9;
  return static_cast<std::uint16_t>((hash * kGoldenRatio >> 16) * kShardCount >> 16);
}

}  // namespace

Place PlaceOfKey(std::string_view name) {
  if (const std::string_view tag = HashTagOf(name); !tag.empty()) {
    return PlaceInSlot(SlotOfBytes(tag));
  }
  Place place = PlaceInSlot(SlotOfBytes(name));
  if (const auto split = calendar::SplitKeyName(name)) place.shard = ShardOfUntagged(split->prefix);
  return place;
}

Place PlaceOfSeries(std::string_view name) {
  Place place = PlaceInSlot(SlotOf(name));
  if (HashTagOf(name).empty()) place.shard = ShardOfUntagged(name);
  return place;
}

}  // namespace footfall::keyspace
