// Whether the changes so far would outlast a crash or a failover. These block, so no lock may be
// held. A failure is kUnavailable if waiting longer may help.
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

// Waits for the replicas that are online to acknowledge them.
absl::Status AwaitReplicas(const Parts& parts, std::chrono::milliseconds patience);

}  // namespace footfall::migration
