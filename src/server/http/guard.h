#pragma once

#include "base/status.h"
#include "server/http/guest.h"
#include "server/http/message.h"

namespace footfall::http {

// Logs the guest in with the request's Basic credentials, if it has any, and selects its database.
// Fails as Guest::Call does, unless the guest may go on.
absl::Status LetIn(Guest& guest, const Request& request);

}  // namespace footfall::http
