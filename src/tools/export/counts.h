#pragma once

#include <ostream>

#include "base/status.h"
#include "tools/export/export.h"
#include "tools/export/server.h"

namespace footfall::exporter {

// Writes a row for each series, step and value.
absl::Status ExportCounts(importer::Client& client, const SeriesNames& names,
                          const Options& options, std::ostream& out, std::ostream& notes);

}  // namespace footfall::exporter
