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

// A key's name and its hashes, which are worked out before any lock is taken.
struct Key {
  std::string_view name;
  std::uint32_t hash;
  std::uint16_t slot;

  // Keys that share a hash tag share a shard. Any range of slots spreads over all shards.
  int shard() const { return slot % kShardCount; }
};

}  // namespace footfall::keyspace
