// The reasons that sockets and OpenSSL leave behind, in errno and in a queue of the thread's.
#pragma once

#include "base/status.h"

namespace footfall::remote {

// Call it before a call that can fail without leaving a reason.
void ClearFailures();

// Why the last call failed, as kUnavailable. No reason means that the other end closed.
absl::Status LastFailure();

}  // namespace footfall::remote
