// The files that an import names, where "-" is standard input.
#pragma once

#include <memory>
#include <ostream>
#include <span>
#include <string>

#include <absl/functional/function_ref.h>

#include "base/io/stream.h"
#include "base/status.h"

namespace footfall::importer {

// Fails before it reads anything if a file is missing. A progress bar goes to `terminal`, if any.
using InputReader =
    absl::FunctionRef<absl::Status(const std::string& name, std::unique_ptr<io::Source>)>;
absl::Status ForEachInput(std::span<const std::string> paths, std::ostream* terminal,
                          InputReader read);

}  // namespace footfall::importer
