#pragma once

#include <optional>
#include <string>
#include <vector>

#include "data/calendar/zone.h"
#include "tools/client/endpoint.h"
#include "tools/logs/scanner.h"

namespace footfall::importer {

struct Options {
  // Then a merge is all that is needed, which can be repeated without a bookmark.
  bool sends_only_totals() const { return !sends_views && !scan.sends_dimensions; }

  std::vector<std::string> files;  // "-" is standard input.
  std::string series;
  ScanOptions scan;
  std::optional<calendar::Zone> zone;  // For a dry run. Otherwise it must be the series' own.
  double max_unreadable_percent = 1;
  bool sends_views = true;
  bool replace = false;
  bool force = false;
  bool follow = false;
  bool dry_run = false;
  bool verify = false;
  bool show_progress = false;
  Endpoint server;
};

}  // namespace footfall::importer
