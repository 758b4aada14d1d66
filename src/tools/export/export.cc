#include "tools/export/export.h"

#include <absl/time/clock.h>

#include "base/text.h"
#include "data/series/query.h"
#include "tools/export/counts.h"
#include "tools/export/output.h"
#include "tools/export/server.h"
#include "tools/export/sketches.h"

namespace footfall::exporter {

absl::Status Export(const Options& options, std::ostream& out, std::ostream& notes) {
  // The server would only say so if some series matched. Each series has a today of its own.
  const calendar::Day today = calendar::Zone().DayAt(absl::ToUnixMillis(absl::Now()));
  FOOTFALL_RETURN_IF_ERROR(series::Period::Parse(options.period, today).status());

  importer::Client client(options.server);
  const auto names = FindSeries(client, options.glob.empty() ? "*" : options.glob);
  if (!names.ok()) return names.status();
  if (names->empty() && !options.glob.empty())
    return Error("no series matches {}", Quoted(options.glob));
  FOOTFALL_RETURN_IF_ERROR(options.sketches
                               ? ExportSketches(client, *names, options.period, out, notes)
                               : ExportCounts(client, *names, options, out, notes));
  return Flush(out);
}

}  // namespace footfall::exporter
