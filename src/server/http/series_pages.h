// One page of the list of series, however many there are.
#pragma once

#include <cstdint>
#include <string>

#include <absl/functional/function_ref.h>

#include "base/status.h"
#include "server/http/json.h"
#include "server/http/local_client.h"
#include "server/http/message.h"

namespace footfall::http {

// How many series there are from the first to the end of the request's `page`.
absl::StatusOr<std::int64_t> CountUpToPage(const Request& request);

// Answers with the request's `page` of the series that have its `search` in their names. The
// heaviest come first, and ties go by name. Only those on the page are described.
absl::StatusOr<Response> PageOfSeries(
    LocalClient& client, const Request& request,
    absl::FunctionRef<absl::StatusOr<std::int64_t>(const std::string& name)> weigh,
    absl::FunctionRef<absl::Status(const std::string& name, Json& row)> describe);

}  // namespace footfall::http
