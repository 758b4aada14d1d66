#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "base/run_map.h"
#include "sketch/hll/sketch.h"

namespace footfall::series {

// The unions of keys that were read together lately. 29 of the 30 days in `30d` are over, and
// seldom change, so a live count only has to add today. Thread-safe; its mutex is a leaf.
class UnionCache {
 public:
  // With a sketch of 8 KB at most in each, that is about 4 MB.
  static constexpr std::size_t kCapacity = 512;
  // A union is then made afresh, which also shows eviction that its keys are in use.
  static constexpr std::int64_t kLifetimeMs = 10'000;

  // For Prefix::cache_version. It is never 0, and comes round again only after 2^32 calls.
  std::uint32_t NewVersion();

  // `keys` are in the directory's form. Null if it has no such union.
  std::shared_ptr<const hll::Sketch> Find(std::uint32_t version, const RunMap& keys,
                                          std::int64_t now_ms);
  void Add(std::uint32_t version, const RunMap& keys, std::int64_t now_ms,
           std::shared_ptr<const hll::Sketch> sketch);

 private:
  struct Item {
    std::uint32_t version;
    std::int64_t made_ms;
    std::uint64_t last_use;
    RunMap keys;
    std::shared_ptr<const hll::Sketch> sketch;
  };

  std::mutex mutex_;
  std::vector<Item> items_;  // So few that a search takes less than one merge.
  std::uint64_t uses_ = 0;
  std::uint32_t last_version_ = 0;
};

}  // namespace footfall::series
