// Whether the changes so far would outlast a crash or a failover. A failure is kUnavailable if
// waiting longer may help. No lock may be held for syncing or waiting.
#pragma once

#include <chrono>

#include "base/status.h"
#include "server/migration/parts.h"

namespace footfall::migration {

inline constexpr char kNeedsAof[] =
    "a cluster changes only while the AOF is on, or a restart could lose what has moved; send "
    "CONFIG SET appendonly yes";

// Syncs the AOF, whatever appendfsync says.
absl::Status SyncAof(const Parts& parts);

// Fails unless each other node of this group is a replica that is online. One that is not could be
// promoted later, with data from before the slots came or went.
absl::Status CheckGroupIsWhole(const Parts& parts);

// Waits for the replicas that are online to acknowledge them.
absl::Status AwaitReplicas(const Parts& parts, std::chrono::milliseconds patience);

}  // namespace footfall::migration
