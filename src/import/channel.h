// A blocking connection, plain or TLS. An import makes one small call a day, so it needs no event
// loop.
#pragma once

#include <memory>

#include "base/status.h"
#include "import/endpoint.h"
#include "io/stream.h"

namespace footfall::importer {

class Channel : public io::Source, public io::Sink {};

// Connecting, and each read and write, gives up after 30 seconds. SIGPIPE must be ignored.
absl::StatusOr<std::unique_ptr<Channel>> OpenChannel(const Endpoint& endpoint);

}  // namespace footfall::importer
