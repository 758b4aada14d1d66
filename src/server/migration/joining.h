#pragma once

#include "base/status.h"
#include "server/migration/parts.h"

namespace footfall::migration {

// Makes a running server the node with that address in the map, from now on and after each restart.
// The first primary of a cluster keeps its keys as its group's, and any other primary must have
// none. It does nothing on a node of that cluster. It blocks, so no lock may be held.
absl::Status Join(const Parts& parts, const config::Address& address, const cluster::SlotMap& map,
                  bool is_first);

}  // namespace footfall::migration
