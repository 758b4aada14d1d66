// The setting maxmemory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/memory_account.h"
#include "changes/journal.h"
#include "commands/services.h"
#include "config/settings.h"

namespace footfall::commands {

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

  MemoryAccount& client_buffers() { return client_buffers_; }

  // What counts against the limit. The log's buffer does not, as evicting would add to it.
  std::size_t CountedBytes(const Services& services) const;

  // Evicts keys if the policy allows, for a short while. No shard lock may be held.
  Outcome MakeRoom(const Services& services, const config::Settings& settings,
                   changes::Journal& journal);

 private:
  MemoryAccount client_buffers_;
  std::size_t bytes_after_evicting_ = 0;  // Needs every shard lock. 0 if that was within the limit.
};

}  // namespace footfall::commands
