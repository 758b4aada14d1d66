// Makes room by removing keys. As in Redis, the victim is the worst of a random sample.
// Roll-ups go last.
#pragma once

#include <cstdint>

#include "data/changes/journal.h"
#include "data/keyspace/keyspace.h"

namespace footfall::keyspace {

struct EvictionRule {
  enum class Victim { kAny, kLongestIdle, kLeastFrequent, kNearestDeadline };

  Victim victim;
  bool only_with_deadline;
  int sample_size;
};

// False if the rule leaves no key to evict. Needs every lock.
bool EvictOne(Keyspace& keyspace, const EvictionRule& rule, std::int64_t now_ms,
              changes::Journal& journal);

}  // namespace footfall::keyspace
