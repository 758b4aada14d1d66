// The file `cluster-node` in the data directory of a server that has joined a cluster while it ran.
// It is one line, the node's address, and has the server start in that cluster whatever its
// settings say. A copy of the data alone, such as a backup, is thus an ordinary server's.
#pragma once

#include <optional>

#include "base/io/file_system.h"
#include "base/status.h"
#include "server/config/settings.h"

namespace footfall::cluster {

absl::Status SaveJoinedAddress(io::FileSystem& files, const config::Settings& settings,
                               const config::Address& address);
absl::StatusOr<std::optional<config::Address>> ReadJoinedAddress(const config::Settings& settings);

}  // namespace footfall::cluster
