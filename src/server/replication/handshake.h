#pragma once

#include <optional>

#include "base/status.h"
#include "server/config/settings.h"
#include "server/remote/channel.h"
#include "server/replication/history.h"

namespace footfall::replication {

struct Agreement {
  bool needs_snapshot;
  Mark mark;  // That the snapshot will be at, or that the stream goes on from.
};

// Logs in to the primary, and asks to go on from `own`. Every failure is kUnavailable.
absl::StatusOr<Agreement> ShakeHands(remote::Channel& primary, const config::Settings& settings,
                                     const std::optional<Mark>& own);

}  // namespace footfall::replication
