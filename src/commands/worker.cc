#include "commands/worker.h"

#include <utility>

#include "storage/storage.h"

namespace footfall::commands {

Worker::Worker(const Services& shared, int index, std::function<void()> serve_others_in)
    : services(shared),
      settings(shared.settings),
      counters(shared.statistics.thread(index)),
      lua(shared.scripts),
      journal(shared.storage.changes()),
      serve_others(std::move(serve_others_in)) {}

}  // namespace footfall::commands
