#include "server/config/client_memory.h"

#include <algorithm>

namespace footfall::config {

std::size_t ClientMemoryLimit(const Settings& settings, std::size_t usable_bytes) {
  // Thousands of ordinary clients fit in the first. The second lets an administrator undo a
  // mistake.
  constexpr std::size_t kLeastAutomaticBytes = 64 * kMebibyte;
  constexpr std::size_t kLeastChosenBytes = 128 * kKibibyte;

  const auto [unit, amount] = settings.maxmemory_clients;
  if (unit == MemoryBudget::Unit::kAutomatic) {
    const std::size_t beside_data = usable_bytes - std::min(settings.maxmemory, usable_bytes);
    return std::max(beside_data / 4, kLeastAutomaticBytes);
  }
  if (amount == 0) return 0;
  const std::size_t whole = settings.maxmemory != 0 ? settings.maxmemory : usable_bytes;
  return std::max(unit == MemoryBudget::Unit::kPercent ? whole / 100 * amount : amount,
                  kLeastChosenBytes);
}

}  // namespace footfall::config
