#pragma once

#include <filesystem>

#include <absl/functional/function_ref.h>

#include "base/io/file_system.h"

namespace footfall::io {

// Gives `target` the content that `write` produces, atomically and durably.
//
// The content goes first to a draft named TARGET.tmp, so crashes leave at most one draft, and calls
// for one target must not overlap. A failure removes the draft and leaves the old target intact,
// unless it is in the last step, the sync of the directory: then the new content is in place and
// whole, but a power loss may bring back the old.
absl::Status ReplaceFile(FileSystem& file_system, const std::filesystem::path& target,
                         absl::FunctionRef<absl::Status(Sink&)> write);

}  // namespace footfall::io
