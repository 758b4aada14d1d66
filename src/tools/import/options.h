#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "data/calendar/zone.h"
#include "sketch/fine/id_key.h"
#include "tools/client/endpoint.h"
#include "tools/logs/scanner.h"

namespace footfall::importer {

struct Options {
  // Then a merge is all that is needed, which can be repeated without a bookmark.
  bool sends_only_totals() const { return !sends_views && !scan.sends_dimensions; }

  std::vector<std::string> files;  // "-" is standard input.
  std::string series;
  ScanOptions scan;
  // These three are all that a dry run knows of the series. Otherwise they must be its own.
  std::optional<calendar::Zone> zone;
  std::optional<bool> has_high_precision;
  std::shared_ptr<const fine::IdKey> id_key;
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
