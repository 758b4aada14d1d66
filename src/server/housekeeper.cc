#include "server/housekeeper.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "data/persistence/persistence.h"
#include "server/dispatch/memory_limit.h"
#include "server/dispatch/statistics.h"
#include "server/net/network.h"
#include "server/relay/relay.h"
#include "server/replication/replication.h"

namespace footfall::server {
namespace {

constexpr auto kRoundPeriod = std::chrono::milliseconds(100);
// Eviction takes every lock, and the threads that wait for one need time to wake.
constexpr auto kPauseBetweenEvictions = std::chrono::microseconds(200);
constexpr auto kPauseForReplicas = std::chrono::microseconds(1000);
constexpr std::size_t kMostBytesAheadOfReplicas = std::size_t{1} << 20;
constexpr std::size_t kBytesWorthReturning = std::size_t{2} << 20;

}  // namespace

Housekeeper::Housekeeper(const dispatch::Services& services, net::Network& network,
                         std::function<void()> on_memory_freed)
    : services_(services),
      network_(network),
      on_memory_freed_(std::move(on_memory_freed)),
      journal_(services.persistence.changes()),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

void Housekeeper::Run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const auto next_round = std::chrono::steady_clock::now() + kRoundPeriod;
    services_.statistics.Sample(services_.clock.SteadyMillis());
    CloseIdleClients();
    services_.persistence.rewriter().CheckNeed();
    services_.persistence.saver().CheckSavePoints();
    services_.replication.Tick();
    FreeMemory();
    clock_guard_.Check();
    services_.keyspace.SetPolicyLease(services_.relay->watch().lease_end_ms());
    for (bool is_first = true; RemoveSomeKeys(is_first); is_first = false) {
      FreeMemory();  // In small amounts, since an event loop pauses to collect what was freed.
      if (std::chrono::steady_clock::now() >= next_round) break;
    }
    TidyRows();
    sleep_.wait_until(lock, stop, next_round, [] { return false; });
  }
}

// True if more are to go.
bool Housekeeper::RemoveSomeKeys(bool is_first_of_round) {
  // At midnight every series rolls a day up, which would write to the stream faster than a replica
  // can take it. A day that waits still counts. Each round takes one step, however slow a replica
  // is.
  const bool waits = !is_first_of_round &&
                     services_.replication.feed().IsAnyReplicaBehind(kMostBytesAheadOfReplicas);
  const bool has_expired_keys =
      waits || services_.keyspace.ExpireSome(services_.clock.NowMillis(), journal_);
  const bool is_evicting =
      services_.memory_limit.MakeRoom(services_, *services_.settings.Get(), journal_) ==
      dispatch::MemoryLimit::Outcome::kEvicting;
  if (waits || is_evicting)
    std::this_thread::sleep_for(waits ? kPauseForReplicas : kPauseBetweenEvictions);
  return has_expired_keys || is_evicting;
}

void Housekeeper::FreeMemory() {
  const std::size_t bytes = services_.keyspace.allocated_bytes();
  peak_bytes_ = std::max(peak_bytes_, bytes + services_.keyspace.FreeFlushed());
  if (peak_bytes_ - bytes < kBytesWorthReturning) return;
  peak_bytes_ = bytes;
  on_memory_freed_();
}

// Merging takes several times the memory of the segments, which is given back once it pauses.
void Housekeeper::TidyRows() {
  const std::size_t bytes = row_tidier_.Step(services_.clock.SteadyMillis(), journal_);
  merged_bytes_ += bytes;
  if (bytes > 0 || merged_bytes_ < kBytesWorthReturning / 8) return;
  merged_bytes_ = 0;
  on_memory_freed_();
}

void Housekeeper::CloseIdleClients() {
  const std::int64_t timeout_ms = services_.settings.Get()->timeout * std::int64_t{1000};
  if (timeout_ms > 0) network_.CloseClientsIdleSince(services_.clock.SteadyMillis() - timeout_ms);
}

}  // namespace footfall::server
