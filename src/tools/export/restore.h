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

struct RestoreOptions {
  std::string new_name;  // If any, it takes the place of the file's series, which must be only one.
  std::string key_fingerprint;  // If any, the file's visitors must have passed through that key.
  bool dry_run = false;         // Only checks the file.
};

// Sends each dump as it is read, and tells `out` what became of each series.
//
// It fails with kAborted if the server refused some dumps. After any failure it is safe to repeat.
absl::Status RestoreSketches(io::Source& text, Client& client, const RestoreOptions& options,
                             std::ostream& out);

}  // namespace footfall::importer
