#include "server/dispatch/memory_limit.h"

#include <algorithm>
#include <optional>

#include "data/keyspace/eviction.h"
#include "data/keyspace/shard_lock.h"
#include "data/persistence/persistence.h"
#include "server/dispatch/busy_scripts.h"
#include "server/replication/replication.h"
#include "server/scripting/cache.h"

namespace footfall::dispatch {
namespace {

// Clients get the locks back after this many, as when maxmemory has been lowered by much.
constexpr int kEvictionStepKeys = 64;

// Eviction takes every lock, so it makes this much room for the next few writes too.
std::size_t HeadroomUnder(std::size_t limit) { return std::min<std::size_t>(limit / 4096, 4096); }

[[gnu::noinline]] std::optional<keyspace::EvictionRule> RuleOf(const config::Settings& settings) {
  using enum config::EvictionPolicy;
  using enum keyspace::EvictionRule::Victim;
  const int samples = settings.maxmemory_samples;
  switch (settings.maxmemory_policy) {
    case kNoEviction:
      break;
    case kAllKeysLru:
    case kAllKeysLrm:
      return {{kLongestIdle, false, samples}};
    case kAllKeysLfu:
      return {{kLeastFrequent, false, samples}};
    case kAllKeysRandom:
      return {{kAny, false, samples}};
    case kVolatileLru:
    case kVolatileLrm:
      return {{kLongestIdle, true, samples}};
    case kVolatileLfu:
      return {{kLeastFrequent, true, samples}};
    case kVolatileRandom:
      return {{kAny, true, samples}};
    case kVolatileTtl:
      return {{kNearestDeadline, true, samples}};
  }
  return std::nullopt;
}

}  // namespace

std::size_t MemoryLimit::CountedBytes(const Services& services) {
  return services.keyspace.allocated_bytes() + services.scripts.source_bytes();
}

MemoryLimit::Outcome MemoryLimit::MakeRoom(const Services& services,
                                           const config::Settings& settings,
                                           changes::Journal& journal) {
  if (settings.maxmemory == 0 || CountedBytes(services) <= settings.maxmemory) {
    return Outcome::kWithin;
  }
  if (services.replication.role().is_replica()) return Outcome::kWithin;  // Its primary evicts.
  const std::optional<keyspace::EvictionRule> rule = RuleOf(settings);
  const BusyScripts& busy = services.busy_scripts;
  // The busy script may be on this very thread.
  if (!rule || busy.any() || services.persistence.aof().failing()) return Outcome::kFull;
  const keyspace::ShardLock lock(services.keyspace, keyspace::kAllShards,
                                 [&] { return busy.any(); });
  if (lock.gave_up()) return Outcome::kFull;

  const std::size_t earlier_bytes = std::exchange(bytes_after_evicting_, 0);
  keyspace::Evictor evictor(services.keyspace, *rule, services.clock.NowMillis());
  const std::size_t goal = settings.maxmemory - HeadroomUnder(settings.maxmemory);
  const auto is_over = [&] { return CountedBytes(services) > settings.maxmemory; };
  for (int evicted = 0; CountedBytes(services) > goal; ++evicted) {
    // A step frees at least what was added since the last one, or large values could outrun it.
    if (evicted >= kEvictionStepKeys && is_over() &&
        (earlier_bytes == 0 || CountedBytes(services) < earlier_bytes)) {
      bytes_after_evicting_ = CountedBytes(services);
      return Outcome::kEvicting;
    }
    if (!evictor.EvictOne(journal)) break;
  }
  return is_over() ? Outcome::kFull : Outcome::kWithin;
}

}  // namespace footfall::dispatch
