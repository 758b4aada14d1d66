#pragma once

#include "base/status.h"
#include "server/http/local_client.h"

namespace footfall::http {

// INFO as an object. Numbers are numbers, and "a=1,b=2" is an object.
absl::StatusOr<Json> ReadInfo(LocalClient& client);

}  // namespace footfall::http
