// Moves the keyspace to and from the RDB file that the settings name.
#pragma once

#include <cstdint>
#include <filesystem>

#include <absl/functional/function_ref.h>

#include "base/status.h"
#include "config/settings.h"
#include "io/file_system.h"
#include "keyspace/keyspace.h"
#include "keyspace/snapshot.h"

namespace footfall::storage {

std::filesystem::path SnapshotPath(const config::Settings& settings);

// Replaces the file atomically and durably. Gives up, with kCancelled, once `cancelled` says so.
absl::Status WriteSnapshotFile(io::FileSystem& files, const config::Settings& settings,
                               keyspace::Snapshot& snapshot, std::int64_t now_ms,
                               absl::FunctionRef<bool()> cancelled);

// Adds the file's live keys to `keyspace`, and logs what it loaded and left. No file is no error.
// After an error the keyspace holds part of the file, and must not be served.
absl::Status LoadSnapshotFile(io::FileSystem& files, const config::Settings& settings,
                              keyspace::Keyspace& keyspace, std::int64_t now_ms);

}  // namespace footfall::storage
