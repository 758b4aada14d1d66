#pragma once

#include <ostream>
#include <string>

#include "base/status.h"
#include "data/calendar/day.h"
#include "tools/client/endpoint.h"
#include "tools/export/table.h"

namespace footfall::exporter {

struct Options {
  importer::Endpoint server;
  std::string glob;  // Every series if empty.
  std::string period;
  calendar::Unit step = calendar::Unit::kDay;
  std::string dimension;  // Totals if empty.
  Format format = Format::kCsv;
  bool sketches = false;
};

// After a failure, `out` may have the start of the export. SIGPIPE must be ignored.
absl::Status Export(const Options& options, std::ostream& out, std::ostream& notes);

}  // namespace footfall::exporter
