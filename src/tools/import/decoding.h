// From a file's bytes to its text: gzip is inflated, and UTF-16 becomes UTF-8.
#pragma once

#include <memory>

#include "base/io/stream.h"
#include "base/status.h"

namespace footfall::importer {

// Goes by the first bytes, never by a file's name. Other archives and encodings are an error that
// names them.
absl::StatusOr<std::unique_ptr<io::Source>> Decode(std::unique_ptr<io::Source> bytes);

}  // namespace footfall::importer
