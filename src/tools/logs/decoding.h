// From a file's bytes to its text: gzip, bzip2, xz and zstd are opened, and the text becomes UTF-8.
#pragma once

#include <memory>
#include <string>

#include "base/io/stream.h"
#include "base/status.h"

namespace footfall::importer {

// Goes by the first bytes, never by a file's name. Other archives are an error that names them. A
// byte-order mark overrides `encoding`, which is iconv's name, or empty to convert nothing.
absl::StatusOr<std::unique_ptr<io::Source>> Decode(std::unique_ptr<io::Source> bytes,
                                                   std::string encoding = "");

}  // namespace footfall::importer
