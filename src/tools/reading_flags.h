#pragma once

#include "base/status.h"
#include "tools/flags.h"
#include "tools/logs/scanner.h"

namespace footfall::cli {

void DeclareReadingFlags(CLI::App& app, importer::ScanOptions& options);
// After the parse.
absl::Status ApplyReadingFlags(const CLI::App& app, importer::ScanOptions& options);

}  // namespace footfall::cli
