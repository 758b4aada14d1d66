#pragma once

#include <ostream>
#include <string_view>

#include "base/status.h"
#include "tools/export/server.h"

namespace footfall::exporter {

// Writes the file that sketch_file.h describes. It holds the dumps of one series in memory.
absl::Status ExportSketches(importer::Client& client, const SeriesNames& names,
                            std::string_view period, std::ostream& out, std::ostream& notes);

}  // namespace footfall::exporter
