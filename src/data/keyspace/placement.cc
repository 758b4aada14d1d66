#include "data/keyspace/placement.h"

#include <cstdint>

#include "data/calendar/span.h"
#include "data/keyspace/slot.h"

namespace footfall::keyspace {
namespace {

// A series and its views differ in a "uv" that becomes "pv", or in a ":pv" at the end. So the hash
// leaves those four bytes out.
std::uint8_t ShardOfUntagged(std::string_view prefix) {
  std::uint32_t hash = 0;
  for (const unsigned char c : prefix) {
    if (c != 'u' && c != 'p' && c != 'v' && c != ':') hash = hash * 33 + c;
  }
  constexpr std::uint32_t kGoldenRatio = 0x9e3779b9;
  return static_cast<std::uint8_t>((hash * kGoldenRatio >> 16) * kShardCount >> 16);
}

[[gnu::noinline]] Place PlaceOfUntaggedKey(std::string_view name) {
  Place place = PlaceInSlot(SlotOfBytes(name));
  if (const auto split = calendar::SplitKeyName(name)) place.shard = ShardOfUntagged(split->prefix);
  return place;
}

}  // namespace

// Every key of every request comes here, so the calls are worth saving.
[[gnu::flatten]] Place PlaceOfKey(std::string_view name) {
  const std::string_view tag = HashTagOf(name);
  return tag.empty() ? PlaceOfUntaggedKey(name) : PlaceInSlot(SlotOfBytes(tag));
}

[[gnu::flatten]] Place PlaceOfSeries(std::string_view name) {
  const std::string_view tag = HashTagOf(name);
  Place place = PlaceInSlot(SlotOfBytes(tag.empty() ? name : tag));
  if (tag.empty()) place.shard = ShardOfUntagged(name);
  return place;
}

}  // namespace footfall::keyspace
