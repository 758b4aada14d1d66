// What a server remembers of its Sentinels across a restart, in the file `sentinel-state` of its
// data directory. It is one line, and the file is absent where no Sentinel watches:
//
//   sentinels 3 led-at-epoch 4 current-epoch 7
#pragma once

#include <cstdint>
#include <filesystem>

#include "base/io/file_system.h"
#include "base/status.h"

namespace footfall::failover {

struct SentinelRecord {
  bool operator==(const SentinelRecord&) const = default;

  std::int64_t sentinels = 0;      // The most that were heard at one time.
  std::int64_t led_at_epoch = 0;   // The last config epoch in which this server was the primary.
  std::int64_t current_epoch = 0;  // The highest that it has heard.
};

absl::StatusOr<SentinelRecord> ReadSentinelRecord(io::FileSystem& files,
                                                  const std::filesystem::path& directory);
absl::Status WriteSentinelRecord(io::FileSystem& files, const std::filesystem::path& directory,
                                 const SentinelRecord& record);

}  // namespace footfall::failover
