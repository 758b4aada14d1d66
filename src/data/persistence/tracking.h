#pragma once

#include "data/keyspace/access_stamp.h"
#include "server/config/settings.h"

namespace footfall::storage {

// What keys must record of their use for that policy to choose among them.
inline keyspace::Tracking TrackingFor(config::EvictionPolicy policy) {
  using enum config::EvictionPolicy;
  if (policy == kAllKeysLfu || policy == kVolatileLfu) return keyspace::Tracking::kFrequency;
  if (policy == kAllKeysLrm || policy == kVolatileLrm) return keyspace::Tracking::kModification;
  return keyspace::Tracking::kRecency;
}

}  // namespace footfall::storage
