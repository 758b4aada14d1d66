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

// Every failure of these is kUnavailable.

// Logs in to the primary, and gives this server's options. True if the primary can drain.
absl::StatusOr<bool> Introduce(remote::Channel& primary, const config::Settings& settings,
                               bool was_replaced);

// Asks to go on from `own`.
absl::StatusOr<Agreement> AskForSync(remote::Channel& primary, const std::optional<Mark>& own);

// The same, of this server's replica, which is first to become the primary. Empty if it will not.
absl::StatusOr<std::optional<Agreement>> AskForPromotion(remote::Channel& replica, const Mark& own);

}  // namespace footfall::replication
