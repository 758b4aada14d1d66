#pragma once

#include "base/status.h"
#include "server/http/guest.h"

namespace footfall::http {

// INFO as an object. Numbers are numbers, and "a=1,b=2" is an object.
absl::StatusOr<Json> ReadInfo(Guest& guest);

}  // namespace footfall::http
