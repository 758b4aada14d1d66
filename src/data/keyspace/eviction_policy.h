#pragma once

#include "data/keyspace/access_stamp.h"

namespace footfall::keyspace {

enum class EvictionPolicy {
  kNoEviction,
  kAllKeysLru,
  kAllKeysLrm,
  kAllKeysLfu,
  kAllKeysRandom,
  kVolatileLru,
  kVolatileLrm,
  kVolatileLfu,
  kVolatileRandom,
  kVolatileTtl,
};

// What keys must record of their use for that policy to choose among them.
inline Tracking TrackingFor(EvictionPolicy policy) {
  using enum EvictionPolicy;
  if (policy == kAllKeysLfu || policy == kVolatileLfu) return Tracking::kFrequency;
  if (policy == kAllKeysLrm || policy == kVolatileLrm) return Tracking::kModification;
  return Tracking::kRecency;
}

}  // namespace footfall::keyspace
