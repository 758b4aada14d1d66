// The files that an import names, where "-" is standard input.
#pragma once

#include <ostream>
#include <span>
#include <string>

#include "base/status.h"
#include "tools/import/scanner.h"

namespace footfall::importer {

// Fails before it reads anything if a file is missing. A progress bar goes to `terminal`, if any.
absl::Status ScanInputs(std::span<const std::string> paths, Scanner& scanner,
                        std::ostream* terminal);

}  // namespace footfall::importer
