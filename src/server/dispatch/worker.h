#pragma once

#include <cstdint>
#include <functional>

#include "data/changes/journal.h"
#include "data/keyspace/hints.h"
#include "data/series/catalogue.h"
#include "server/cluster/topology.h"
#include "server/config/live_settings.h"
#include "server/dispatch/services.h"
#include "server/dispatch/statistics.h"
#include "server/scripting/engine.h"

namespace footfall::dispatch {

// What one thread keeps for running commands, so that it shares little with the others.
struct Worker {
  Worker(const Services& shared, ThreadCounters& own_counters,
         std::function<void()> serve_others_in);

  // Whether it repeats an AOF or a primary, and serves no client.
  bool replaying() const { return author != keyspace::Author::kClient; }
  std::int64_t ReadClock() {
    now_ns = services.clock.NowNanos();
    now_ms = now_ns / 1'000'000;
    return now_ns;
  }

  const Services& services;
  config::SettingsView settings;                         // Renewed as commands are checked.
  mutable series::PolicyView policies;                   // Renews itself.
  mutable cluster::LayoutView layout{services.cluster};  // So does this.
  ThreadCounters& counters;
  scripting::Engine lua;
  changes::Journal journal;
  keyspace::Hints hints;
  // Gives the thread's other clients a turn, from inside a script that is over its time limit.
  std::function<void()> serve_others;
  std::int64_t now_ns = 0;  // As last read.
  std::int64_t now_ms = 0;
  keyspace::Author author = keyspace::Author::kClient;

  // About the client's command that holds the locks, with all that it runs.
  bool out_of_memory = false;  // As it began.
  bool needs_log = false;      // Its reply has to wait for the log.
};

}  // namespace footfall::dispatch
