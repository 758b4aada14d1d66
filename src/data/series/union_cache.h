#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "base/run_map.h"
#include "sketch/hll/sketch.h"

namespace footfall::series {

// The unions of keys that were read together lately. 29 of the 30 days in `30d` are over, and
// seldom change, so a live count only has to add today. Other periods share blocks of days.
// Thread-safe; its mutex is a leaf.
class UnionCache {
 public:
  // Each kind has its own room, or the many blocks of one period would push other periods out.
  enum class Kind { kPeriod, kBlock };
  // Of each kind. With a sketch of 8 KB at most in each, that is about 8 MB in all.
  static constexpr std::size_t kCapacity = 512;
  // A union is then made afresh, which also shows eviction that its keys are in use.
  static constexpr std::int64_t kLifetimeMs = 10'000;

  // For Prefix::cache_version. It is never 0, and comes round again only after 2^32 calls.
  std::uint32_t NewVersion();

  // `keys` are in the directory's form. Null if it has no such union.
  std::shared_ptr<const hll::Sketch> Find(Kind kind, std::uint32_t version, const RunMap& keys,
                                          std::int64_t now_ms);
  void Add(Kind kind, std::uint32_t version, const RunMap& keys, std::int64_t now_ms,
           std::shared_ptr<const hll::Sketch> sketch);

 private:
  struct Item {
    std::uint32_t version = 0;
    std::int64_t made_ms = 0;
    RunMap keys;
    std::shared_ptr<const hll::Sketch> sketch;
  };

  // Keys that have the same hash replace one another.
  static std::uint64_t HashOf(std::uint32_t version, const RunMap& keys);

  struct Room {
    absl::flat_hash_map<std::uint64_t, std::size_t> positions;  // By hash.
    std::vector<Item> items;
    std::vector<std::uint64_t> last_uses;  // By position.
  };

  std::mutex mutex_;
  std::array<Room, 2> rooms_;
  std::uint64_t uses_ = 0;
  std::uint32_t last_version_ = 0;
};

}  // namespace footfall::series
