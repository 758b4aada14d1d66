#pragma once

#include <ostream>

#include "base/status.h"
#include "tools/import/options.h"

namespace footfall::importer {

// Imports the logs and their rotated files as they grow. It keeps no state of its own: after any
// trouble it reads them again, and the server's bookmarks say which lines are new. So it may be
// killed at any time, and it returns only with a failure that will not pass.
absl::Status Follow(const Options& options, std::ostream& out);

}  // namespace footfall::importer
