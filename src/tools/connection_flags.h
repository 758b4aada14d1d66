#pragma once

#include "base/status.h"
#include "tools/client/endpoint.h"
#include "tools/flags.h"

namespace footfall::cli {

void DeclareConnectionFlags(CLI::App& app, importer::Endpoint& server);
// After the parse.
absl::Status ApplyConnectionFlags(const CLI::App& app, importer::Endpoint& server);

}  // namespace footfall::cli
