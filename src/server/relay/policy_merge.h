// How the groups of a cluster come to have the same policies, with no vote.
//
// Each glob carries the stamp of its last change, and two sets merge by taking the later of each.
// Changes to different globs therefore both stay. The order of the list has a stamp of its own, and
// is taken once both have the same globs. Policies that differ under equal stamps, as those from
// before there were stamps do, are in dispute: each group keeps its own. So are two changes to one
// glob of which neither was made in the knowledge of the other.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/random.h"
#include "data/series/stored_policies.h"

namespace footfall::relay {

using series::StoredPolicies;

// What other groups are told. A group's configuration is its own, but for digests.
StoredPolicies ForOthers(StoredPolicies own);

// Call it after a command has set or removed that glob. The stamp goes by the time, but is above
// all that these policies have, whatever the clocks say. Its low part is `salt`, so that two nodes
// do not make the same one. False, with no new stamp, if there is none higher.
bool StampChange(StoredPolicies& policies, std::string_view match, std::int64_t now_ms,
                 std::uint64_t salt = RandomNumber());

// Call it before StampChange, for a change that is to settle a dispute with `rival`.
void Overrule(StoredPolicies& policies, const StoredPolicies& rival, std::string_view match);

// Whether `other` has a later change to that glob, and one that is not in dispute with `own`.
bool Yields(const StoredPolicies& own, const StoredPolicies& other, std::string_view match);

// Whether any stamp is over a century ahead. To take it would leave little room for later ones.
bool HasStampFarAhead(const StoredPolicies& policies, std::int64_t now_ms);

// With all that is later in `other`, or with only that glob's change.
StoredPolicies Merged(StoredPolicies own, const StoredPolicies& other,
                      std::optional<std::string_view> only = std::nullopt);

// For a group that has no slots, and so no say.
StoredPolicies Adopted(const StoredPolicies& own, StoredPolicies other);

// The globs that one has and the other lacks, or has with another policy.
std::vector<std::string> DifferingGlobs(const StoredPolicies& one, const StoredPolicies& other);

}  // namespace footfall::relay
