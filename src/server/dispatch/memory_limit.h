// The setting maxmemory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "data/changes/journal.h"
#include "server/config/settings.h"
#include "server/dispatch/services.h"

namespace footfall::dispatch {

inline constexpr std::string_view kOutOfMemory =
    "OOM command not allowed when used memory > 'maxmemory'.";

// Thread-safe.
class MemoryLimit {
 public:
  enum class Outcome {
    kWithin,
    kEvicting,  // Still over, but falling, so the command may run.
    kFull,
  };

  // What counts against the limit. Buffers do not, or one slow client could evict every key.
  static std::size_t CountedBytes(const Services& services);

  // Evicts keys if the policy allows, for a short while. No shard lock may be held.
  Outcome MakeRoom(const Services& services, const config::Settings& settings,
                   changes::Journal& journal);

 private:
  std::size_t bytes_after_evicting_ = 0;  // Needs every shard lock. 0 if that was within the limit.
};

}  // namespace footfall::dispatch
