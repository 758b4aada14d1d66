// Footfall's own state travels as ordinary strings under one prefix, so that Redis can load it and
// follow it. Here those keys are kept apart from the others: clients cannot read or change them,
// and no listing, count or eviction sees them. docs/internals/formats.md gives their values.
#pragma once

#include <string_view>

#include "data/keyspace/key.h"

namespace footfall::keyspace {

inline constexpr std::string_view kReservedPrefix = "__footfall:";

// In database 0.
inline constexpr std::string_view kPoliciesKey = "__footfall:policies";
// Followed by the name of a series, and kept in its shard.
inline constexpr std::string_view kLedgerKeyPrefix = "__footfall:ledger:";
// Followed by the number of a shard, and kept in that shard.
inline constexpr std::string_view kLossTableKeyPrefix = "__footfall:losses:";

inline bool IsReserved(std::string_view name) {
  return name.starts_with('_') && name.starts_with(kReservedPrefix);
}

Place PlaceOfReserved(std::string_view name);

}  // namespace footfall::keyspace
