// Reads back what `footfall export --sketches` wrote.
#pragma once

#include <ostream>
#include <string>
#include <string_view>

#include "base/io/stream.h"
#include "base/status.h"
#include "tools/client/client.h"

namespace footfall::importer {

// Needs the first 64 bytes of the text, or all of a shorter one.
bool StartsLikeSketchExport(std::string_view first_bytes);

// Sends each dump as it is read, and tells `out` what became of each series. A series that is not
// empty takes the place of the file's, which must be only one. A dry run only checks the file.
//
// It fails with kAborted if the server refused some dumps. After any failure it is safe to repeat.
absl::Status RestoreSketches(io::Source& text, Client& client, const std::string& series_or_empty,
                             bool dry_run, std::ostream& out);

}  // namespace footfall::importer
