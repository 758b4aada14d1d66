// Footfall's own state travels as ordinary strings under one prefix, so that Redis can load it and
// follow it. Here those keys are kept apart from the others: clients cannot read or change them,
// and no listing, count or eviction sees them. docs/internals/formats.md gives their values.
#pragma once

#include <optional>
#include <string_view>

#include "data/keyspace/key.h"
#include "data/keyspace/value.h"

namespace footfall::keyspace {

inline constexpr std::string_view kReservedPrefix = "__footfall:";

// In database 0.
inline constexpr std::string_view kPoliciesKey = "__footfall:policies";
inline constexpr std::string_view kClusterKey = "__footfall:cluster";
// Followed by the name of a series, and kept in its shard.
inline constexpr std::string_view kLedgerKeyPrefix = "__footfall:ledger:";
// Followed by the number of a shard, and kept in that shard.
inline constexpr std::string_view kLossTableKeyPrefix = "__footfall:losses:";

// A series' *details* are its rows, hours and minutes. This is followed by a kind, a colon, a
// number, a colon and the name of the series, in whose shard they are kept.
inline constexpr std::string_view kDetailKeyPrefix = "__footfall:detail:";
inline constexpr std::string_view kRowsKeyPrefix = "__footfall:detail:rows:";
// Fine sketches are named in the same way, with a kind that starts so, but are counted apart.
inline constexpr std::string_view kFineKeyPrefix = "__footfall:detail:fine";

struct DetailName {
  std::string_view number;
  std::string_view series;
};
// Empty for any other name.
std::optional<DetailName> SplitDetailName(std::string_view name);

inline bool IsReserved(std::string_view name) {
  return name.starts_with('_') && name.starts_with(kReservedPrefix);
}

Place PlaceOfReserved(std::string_view name);

// The slot with which a key moves between the groups of a cluster. A reserved key goes with its
// series, and one that belongs to no series has none.
std::optional<int> HomeSlotOf(std::string_view name);

// For a value that a reserved key of that name is about to get. Rows and fine sketches have forms
// of their own.
void HoldInFormOfReserved(std::string_view name, Value& value);

}  // namespace footfall::keyspace
