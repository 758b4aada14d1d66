#pragma once

#include <string>
#include <vector>

#include "sketch/rows/segment.h"

namespace footfall::rows {

// What a table holds. A copy shares the segments, so a read can take one and let go of its lock.
struct Contents {
  // Makes a segment of the visits.
  void PackVisits();

  std::vector<SegmentBytes> segments;  // Oldest first. Several may have a row for the same values.
  std::string visits;                  // The latest, one after another.
  bool is_whole = true;                // False if some visitors are known to be in no row.
  bool has_views = true;               // False if some rows came from an import that sent no views.
};

}  // namespace footfall::rows
