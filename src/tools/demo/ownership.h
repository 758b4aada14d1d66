// What on a server is the demo's: the series of its sites, if it started them, and one policy.
#pragma once

#include <ostream>
#include <span>

#include "base/status.h"
#include "data/calendar/day.h"
#include "sketch/rows/bookmark.h"
#include "tools/client/client.h"

namespace footfall::demo {

inline constexpr char kSeriesGlob[] = "uv:{demo}*";

// Each day that the demo writes gets a bookmark, as for a log that has a line for each second. The
// server then takes no second twice, and the day is known to be the demo's. This finds that
// bookmark among the day's, or gives one without lines.
rows::Bookmark OwnBookmark(calendar::Day day, std::span<const rows::Bookmark> bookmarks = {});

// In a cluster, the client of these two must be at the node that has the demo's slot.

// Sets the policy, unless it is there. It fails if the glob matches a series of somebody else's.
absl::Status Claim(importer::Client& client);

// Removes the demo's series from the client's database, and the policy unless a series needs it.
absl::Status Remove(importer::Client& client, std::ostream& out);

}  // namespace footfall::demo
