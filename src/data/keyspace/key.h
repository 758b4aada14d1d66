#pragma once

#include <cstdint>
#include <string_view>

namespace footfall::keyspace {

// Few enough that taking every lock is cheap.
inline constexpr int kShardCount = 32;

// One bit for each shard.
using ShardSet = std::uint32_t;
inline constexpr ShardSet kAllShards = ~ShardSet{0};

constexpr ShardSet OnlyShard(int shard) { return ShardSet{1} << shard; }

// See placement.h.
struct Place {
  std::uint16_t slot;
  std::uint8_t shard;
  bool is_reserved = false;
};

// A key's name and its hashes, which are worked out before any lock is taken.
struct Key {
  std::string_view name;
  std::uint32_t hash;
  Place place;

  std::uint16_t slot() const { return place.slot; }
  int shard() const { return place.shard; }
};

}  // namespace footfall::keyspace
