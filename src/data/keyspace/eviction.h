// Makes room by removing keys. As in Redis, the victim is the worst of a random sample.
// Roll-ups go last.
#pragma once

#include <cstddef>
#include <cstdint>

#include <absl/container/inlined_vector.h>

#include "data/changes/journal.h"
#include "data/keyspace/keyspace.h"

namespace footfall::keyspace {

struct EvictionRule {
  enum class Victim { kAny, kLongestIdle, kLeastFrequent, kNearestDeadline };

  Victim victim;
  bool only_with_deadline;
  int sample_size;
};

// Needs every lock for as long as it lives, and nothing else may change the keys meanwhile.
class Evictor {
 public:
  Evictor(Keyspace& keyspace, const EvictionRule& rule, std::int64_t now_ms);

  // False if the rule leaves no key to evict.
  bool EvictOne(changes::Journal& journal);

 private:
  // A partition's share of the *lots*, from which keys are drawn. A lot is a bucket with all its
  // keys, or where few of those may be evicted, one key that may. So keys have equal chances,
  // however unevenly hash tags have filled the partitions.
  struct Share {
    Partition* partition;
    std::size_t first_lot;
    std::size_t lots;
    bool is_by_bucket;
  };
  struct Candidate {
    const Share* share;
    Entry* entry;
  };
  using Sample = absl::InlinedVector<Candidate, 64>;

  Share ShareOf(Partition& partition) const;
  void ShareOutLots();
  const Share& HolderOf(std::size_t lot) const;
  Sample Draw(std::size_t lots) const;
  Candidate ChooseVictim() const;

  Keyspace& keyspace_;
  const EvictionRule rule_;
  const std::int64_t now_ms_;
  absl::InlinedVector<Share, kShardCount> shares_;
  std::size_t lots_ = 0;
};

}  // namespace footfall::keyspace
