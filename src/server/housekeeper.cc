#include "server/housekeeper.h"

#include <chrono>

#include "storage/saver.h"

namespace footfall::server {
namespace {

constexpr auto kRoundPeriod = std::chrono::milliseconds(100);

}  // namespace

Housekeeper::Housekeeper(const commands::Services& services)
    : services_(services), thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void Housekeeper::Run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const auto next_round = std::chrono::steady_clock::now() + kRoundPeriod;
    services_.statistics.Sample(services_.clock.NowMillis());
    services_.saver.CheckSavePoints();
    services_.keyspace.FreeFlushed();
    while (services_.keyspace.ExpireSome(services_.clock.NowMillis())) {
      if (std::chrono::steady_clock::now() >= next_round) break;
    }
    sleep_.wait_until(lock, stop, next_round, [] { return false; });
  }
}

}  // namespace footfall::server
