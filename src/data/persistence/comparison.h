// Compares a snapshot with an AOF where no record says how they are related, because Redis or
// release 0.1 was the last to use them.
#pragma once

#include <cstdint>
#include <filesystem>

#include "base/io/file_system.h"
#include "base/status.h"
#include "data/keyspace/keyspace.h"
#include "data/persistence/options.h"
#include "formats/aof/manifest.h"

namespace footfall::persistence {

// Whether Redis or Valkey took the snapshot after the last write to the AOF. Unlike Footfall, they
// leave an AOF in place when it falls out of date. False if it cannot be told.
bool IsLaterSnapshotOfRedis(io::FileSystem& files, const std::filesystem::path& snapshot,
                            const std::filesystem::path& aof_directory,
                            const aof::Manifest& manifest);

// Whether the snapshot has the same keys and values as the keyspace, apart from those that have
// expired. No shard lock may be held.
absl::StatusOr<bool> SnapshotMatches(io::FileSystem& files, const Options& options,
                                     keyspace::Keyspace& keyspace, std::int64_t now_ms);

}  // namespace footfall::persistence
