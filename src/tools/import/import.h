// A whole import: ask the server for the series' zone, read every file, and only then send each
// day's sketch.
#pragma once

#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "base/status.h"
#include "data/calendar/zone.h"
#include "tools/import/endpoint.h"
#include "tools/import/scanner.h"

namespace footfall::importer {

struct Options {
  std::vector<std::string> files;  // "-" is standard input.
  std::string series;
  ScanOptions scan;
  std::optional<calendar::Zone> zone;  // For a dry run. Otherwise it must be the series' own.
  double max_unreadable_percent = 1;
  bool dry_run = false;
  bool verify = false;
  bool show_progress = false;
  Endpoint server;
};

// The table of days goes to `out`, and the rest to `notes`.
absl::Status Import(const Options& options, std::ostream& out, std::ostream& notes);

// Whether a failure only says that the server refused some days. The others were merged.
inline bool IsRefusal(const absl::Status& status) { return absl::IsAborted(status); }

}  // namespace footfall::importer
