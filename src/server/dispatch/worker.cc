#include "server/dispatch/worker.h"

#include <utility>

#include "data/persistence/storage.h"

namespace footfall::commands {

Worker::Worker(const Services& shared, ThreadCounters& own_counters,
               std::function<void()> serve_others_in)
    : services(shared),
      settings(shared.settings),
      counters(own_counters),
      lua(shared.scripts),
      journal(shared.storage.changes()),
      serve_others(std::move(serve_others_in)) {}

}  // namespace footfall::commands
