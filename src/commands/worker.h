#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include "commands/services.h"
#include "commands/statistics.h"
#include "config/live_settings.h"
#include "scripting/engine.h"

namespace footfall::commands {

// What one thread keeps for running commands, so that it shares little with the others.
struct Worker {
  Worker(const Services& shared, int index, std::function<void()> serve_others_in)
      : services(shared),
        settings(shared.settings),
        counters(shared.statistics.thread(index)),
        lua(shared.scripts),
        serve_others(std::move(serve_others_in)) {}

  std::int64_t ReadClock() { return now_ns = services.clock.NowNanos(); }

  const Services& services;
  config::SettingsView settings;  // Renewed before each command.
  ThreadCounters& counters;
  scripting::Engine lua;
  // Gives the thread's other clients a turn, from inside a script that is over its time limit.
  std::function<void()> serve_others;
  std::int64_t now_ns = 0;  // As last read.
};

}  // namespace footfall::commands
