// Holds the replies to writes back until the log has those writes, as appendfsync promises.
#pragma once

#include <functional>
#include <string>

#include "base/status.h"
#include "server/dispatch/worker.h"
#include "server/sessions/session.h"

namespace footfall::dispatch {

// For a session with unconfirmed replies, whose output must stay unsent and whose requests must
// wait. True if they are confirmed already. If not, `done` is posted to the session once they are
// confirmed, or have been replaced by errors because the log has failed.
bool ConfirmWrites(Worker& worker, sessions::Session& session, std::function<void()> done);

// The error reply for a log that has failed.
std::string LogFailureReply(const absl::Status& failure);

}  // namespace footfall::dispatch
