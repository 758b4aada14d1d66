#pragma once

#include <span>

#include "data/keyspace/context.h"
#include "data/keyspace/entry.h"
#include "data/keyspace/key.h"

namespace footfall::keyspace {

// What the keyspace tells series about their dated keys, so that none goes unnoticed. Each hook
// runs under the key's shard lock, touches only keys of that shard and database, and logs what it
// does.
class SeriesHooks {
 public:
  enum class Verdict {
    kRemove,
    kRolledUp,  // Remove it too, but that took much longer than a removal does.
    kKeep,      // Without a deadline.
    kRetryLater,
  };

  virtual ~SeriesHooks() = default;

  // Whether a longer policy would put its deadline off. It reads no other key.
  virtual bool HasDeadlineOfPolicy(const Entry& entry) const = 0;

  // These two leave the entry to the caller, and may change or remove other keys of its series.
  virtual Verdict OnExpiry(const Entry& entry, int database, const Context& context) = 0;
  virtual void OnEviction(const Entry& entry, int database, const Context& context) = 0;

  // After a command has done so. These change only reserved keys.
  virtual void OnCreated(const Entry& entry, int database, const Context& context) = 0;
  virtual void OnDeleted(const Key& key, bool was_sketch, int database, const Context& context) = 0;

  // Before a client replaces a sketch with another value, in a partition that has reserved keys.
  virtual void OnOverwriting(const Entry& entry, int database, const Context& context) = 0;

  // Brings keys up to date before they are used together: afterwards no day that has expired is
  // still to be rolled into one of them, and looking one up changes none of the others.
  virtual void ExpireRelated(std::span<const Key> keys, int database, const Context& context) = 0;
};

}  // namespace footfall::keyspace
