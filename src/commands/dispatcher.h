#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "commands/call.h"
#include "commands/services.h"
#include "commands/session.h"

namespace footfall::commands {

// Takes a request to its handler: finds the command, checks it, takes the locks and supplies the
// time. Each thread has its own.
class Dispatcher {
 public:
  Dispatcher(const Services& services, ThreadCounters& counters)
      : services_(services), counters_(counters) {}

  // Call before each run of requests that arrived together. Quick commands in it share one reading
  // of the clock.
  void BeginBatch();
  // How long the batch has run, as of the latest reading.
  std::int64_t batch_duration_us() const { return now_us_ - batch_started_us_; }

  // `args` must not be empty.
  void Execute(Session& session, resp::Arguments args);

 private:
  const Command* FindCommand(Session& session, resp::Arguments args) const;
  Request Prepare(const Command& command, resp::Arguments args);
  bool Admit(Session& session, const Request& request) const;
  void ReadClock();

  const Services& services_;
  ThreadCounters& counters_;

  std::int64_t now_us_ = 0;
  std::int64_t batch_started_us_ = 0;
  std::size_t arguments_since_reading_ = 0;

  // What the current Request points into.
  std::vector<keyspace::Key> keys_;
  std::vector<hll::Register> elements_;
};

}  // namespace footfall::commands
