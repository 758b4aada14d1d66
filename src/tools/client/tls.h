#pragma once

#include "base/status.h"
#include "server/remote/channel.h"
#include "tools/client/endpoint.h"

namespace footfall::importer {

// What --tls and its flags ask for. An error names the flag whose file cannot be used.
absl::StatusOr<remote::Tls> TlsFor(const Endpoint& endpoint);

}  // namespace footfall::importer
