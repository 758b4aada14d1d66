#pragma once

#include "base/status.h"
#include "server/http/local_client.h"
#include "server/http/message.h"

namespace footfall::http {

// Logs the client in with the request's Basic credentials, if it has any, and selects its database.
// Fails as LocalClient::Call does, unless the client may go on.
absl::Status LetIn(LocalClient& client, const Request& request);

}  // namespace footfall::http
