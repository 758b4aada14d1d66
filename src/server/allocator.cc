#include "server/allocator.h"

#ifdef FOOTFALL_MIMALLOC
#include <mutex>

#include <mimalloc.h>
#endif

namespace footfall::server {

#ifdef FOOTFALL_MIMALLOC

// mimalloc puts off releasing a free page until its segment is next used, which on an idle server
// is never. That delay saves page faults at other times, so it is lifted only while threads
// collect.
void ReturnFreeMemory() {
  static const long usual_delay_ms = mi_option_get(mi_option_decommit_delay);
  static std::mutex mutex;
  static int collecting = 0;
  const auto count = [](int change) {
    const std::lock_guard lock(mutex);
    collecting += change;
    mi_option_set(mi_option_decommit_delay, collecting > 0 ? 0 : usual_delay_ms);
  };
  count(+1);
  mi_collect(/*force=*/true);
  count(-1);
}

#else

void ReturnFreeMemory() {}

#endif

}  // namespace footfall::server
