#include "data/keyspace/eviction.h"

#include <algorithm>
#include <cstddef>

#include <absl/container/inlined_vector.h>

#include "base/random.h"

namespace footfall::keyspace {
namespace {

using Victim = EvictionRule::Victim;

struct Candidate {
  Partition* partition;
  Entry* entry;
};

// Draws keys with equal chances, however unevenly hash tags have filled the partitions.
class Sampler {
 public:
  Sampler(Keyspace& keyspace, bool only_with_deadline) : only_with_deadline_(only_with_deadline) {
    keyspace.ForEachPartition([&](Partition& partition) {
      const Usage usage = partition.usage();
      keys_ += only_with_deadline ? usage.keys_with_deadline : usage.keys;
      parts_.push_back({&partition, keys_});
    });
  }

  bool empty() const { return keys_ == 0; }

  Candidate Draw() const {
    Partition* partition =
        std::ranges::upper_bound(parts_, RandomNumber() % keys_, {}, &Part::keys_so_far)->partition;
    return {partition, only_with_deadline_ ? &partition->SomeEntryWithDeadline()
                                           : &partition->table().RandomEntry()};
  }

 private:
  struct Part {
    Partition* partition;
    std::size_t keys_so_far;
  };

  bool only_with_deadline_;
  absl::InlinedVector<Part, kShardCount> parts_;
  std::size_t keys_ = 0;
};

// The lowest goes first.
std::int64_t Worth(Entry& entry, Victim victim, std::int64_t now_ms) {
  if (entry.IsExpired(now_ms)) return INT64_MIN;
  if (victim == Victim::kNearestDeadline) return entry.deadline_ms();
  if (victim == Victim::kLeastFrequent) return entry.access_stamp().Frequency(now_ms);
  return -entry.access_stamp().IdleSeconds(now_ms);
}

}  // namespace

bool EvictOne(Keyspace& keyspace, const EvictionRule& rule, std::int64_t now_ms,
              changes::Journal& journal) {
  const Sampler sampler(keyspace, rule.only_with_deadline);
  if (sampler.empty() || keyspace.follows_primary()) return false;
  const auto worth = [&](Candidate each) { return Worth(*each.entry, rule.victim, now_ms); };
  Candidate worst = sampler.Draw();
  for (int drawn = 1; rule.victim != Victim::kAny && drawn < rule.sample_size; ++drawn) {
    const Candidate other = sampler.Draw();
    if (worth(other) < worth(worst)) worst = other;
  }
  if (worst.entry->IsExpired(now_ms)) {
    worst.partition->Expire(*worst.entry, {.now_ms = now_ms, .journal = &journal});
  } else {
    worst.partition->Evict(*worst.entry, journal);
  }
  journal.Commit();
  return true;
}

}  // namespace footfall::keyspace
