#pragma once

#include <span>
#include <string_view>

#include "data/keyspace/context.h"
#include "data/keyspace/entry.h"
#include "data/keyspace/key.h"

namespace footfall::keyspace {

// Takes over what some keys hold, in the same step that their deadline removes them. It touches
// only keys of the same shard and database, and logs what it does. Thread-safe.
class ExpiryHook {
 public:
  enum class Verdict {
    kUnwanted,
    kInherited,
    kCannotInherit,  // So the key stays, without a deadline.
  };

  virtual ~ExpiryHook() = default;

  // Whether a key of that name may be wanted, and so must be loaded even if it has expired.
  virtual bool MayWant(std::string_view name) const = 0;

  // The rest need the keys' shards.

  // The entry has expired, and is left to the caller.
  virtual Verdict Inherit(const Entry& entry, int database, const Context& context) = 0;

  // Brings keys up to date before they are used together: afterwards nothing that has expired is
  // still to pass to one of them, and looking one up changes none of the others.
  virtual void ExpireRelated(std::span<const Key> keys, int database, const Context& context) = 0;
};

}  // namespace footfall::keyspace
