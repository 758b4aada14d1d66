#include "server/allocator.h"

#ifdef FOOTFALL_MIMALLOC
#include <mimalloc.h>
#endif

namespace footfall::server {

void ReturnFreeMemory() {
#ifdef FOOTFALL_MIMALLOC
  mi_collect(/*force=*/true);
#endif
}

}  // namespace footfall::server
