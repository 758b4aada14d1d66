// A whole import: ask the server for the series' policy, read every file, and only then send what
// is new for each day.
#pragma once

#include <ostream>

#include "base/status.h"
#include "tools/import/options.h"

namespace footfall::importer {

// The table of days goes to `out`, and the rest to `notes`.
absl::Status Import(const Options& options, std::ostream& out, std::ostream& notes);

// Whether a failure only says that some days were refused. The others were merged.
inline bool IsRefusal(const absl::Status& status) { return absl::IsAborted(status); }

}  // namespace footfall::importer
