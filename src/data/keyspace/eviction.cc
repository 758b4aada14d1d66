#include "data/keyspace/eviction.h"

#include <algorithm>
#include <cstddef>
#include <utility>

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
      keys_ += only_with_deadline ? partition.deadline_count() : partition.table().size();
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

// A roll-up stands for many days. A day that is due is about to become part of one.
bool GoesLast(const Candidate& key, const Keyspace& keyspace, std::int64_t now_ms) {
  const Entry& entry = *key.entry;
  if (!key.partition->HasExpired(entry, now_ms)) return entry.is_roll_up();
  return entry.is_dated() && !entry.is_roll_up() && keyspace.rolls_up();
}

// The lowest goes first.
std::int64_t Worth(const Candidate& key, Victim victim, std::int64_t now_ms) {
  Entry& entry = *key.entry;
  if (key.partition->HasExpired(entry, now_ms)) return INT64_MIN;
  if (victim == Victim::kNearestDeadline) return entry.deadline_ms();
  if (victim == Victim::kLeastFrequent) return entry.access_stamp().Frequency(now_ms);
  return -entry.access_stamp().IdleSeconds(now_ms);
}

}  // namespace

bool EvictOne(Keyspace& keyspace, const EvictionRule& rule, std::int64_t now_ms,
              changes::Journal& journal) {
  // Keys that go last do not count towards the sample, until this many have been drawn.
  constexpr int kMostExtraDraws = 1024;
  const Sampler sampler(keyspace, rule.only_with_deadline);
  if (sampler.empty() || keyspace.is_read_only()) return false;

  Candidate worst{};
  std::pair<bool, std::int64_t> lowest;
  int wanted = rule.victim == Victim::kAny ? 1 : rule.sample_size;
  for (int extra_draws = 0; wanted > 0 && extra_draws < kMostExtraDraws;) {
    const Candidate drawn = sampler.Draw();
    if (drawn.partition->IsForeign(drawn.entry->name())) {
      ++extra_draws;
      continue;
    }
    const std::pair rank(GoesLast(drawn, keyspace, now_ms), Worth(drawn, rule.victim, now_ms));
    rank.first ? ++extra_draws : --wanted;
    if (worst.entry != nullptr && rank >= lowest) continue;
    worst = drawn;
    lowest = rank;
  }
  if (worst.entry == nullptr) return false;
  worst.partition->Evict(*worst.entry, {.now_ms = now_ms, .journal = &journal});
  journal.Commit();
  return true;
}

}  // namespace footfall::keyspace
