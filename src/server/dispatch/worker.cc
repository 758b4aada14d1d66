#include "server/dispatch/worker.h"

#include <utility>

#include "data/persistence/persistence.h"

namespace footfall::dispatch {

Worker::Worker(const Services& shared, ThreadCounters& own_counters,
               std::function<void()> serve_others_in)
    : services(shared),
      settings(shared.settings),
      policies(shared.catalogue.policies()),
      counters(own_counters),
      lua(shared.scripts),
      journal(shared.persistence.changes()),
      serve_others(std::move(serve_others_in)) {}

}  // namespace footfall::dispatch
