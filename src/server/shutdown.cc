#include "server/shutdown.h"

#include <chrono>
#include <memory>
#include <utility>

#include <asio/steady_timer.hpp>
#include <spdlog/spdlog.h>

#include "data/keyspace/shard_lock.h"
#include "data/persistence/persistence.h"
#include "server/dispatch/busy_scripts.h"
#include "server/replication/replication.h"
#include "server/sessions/registry.h"

namespace footfall::server {

using dispatch::ShutdownRequest;

void Shutdown::Attempt(const ShutdownRequest& request) {
  const int timeout_seconds = services_.settings.Get()->shutdown_timeout;
  if (request.now || timeout_seconds == 0 || !PauseWrites()) return Finish(request);
  waiting_.push_back(request);
  if (waiting_.size() > 1) return;
  deadline_ms_ = services_.clock.SteadyMillis() + timeout_seconds * std::int64_t{1000};
  if (!services_.replication.feed().HaveReplicasEveryChange()) {
    spdlog::info("Stopping once the replicas have every write, in {} s at most", timeout_seconds);
    services_.replication.feed().AskForAcknowledgements();
  }
  AwaitReplicas();
}

bool Shutdown::Abort() {
  if (waiting_.empty()) return false;
  spdlog::warn("Not stopping after all");
  GiveUp();
  return true;
}

// False if a busy script has the locks.
bool Shutdown::PauseWrites() {
  const keyspace::ShardLock lock(services_.keyspace, keyspace::kAllShards,
                                 [&] { return services_.busy_scripts.any(); });
  if (!lock.gave_up()) services_.replication.BeginPause(replication::Pause::Reason::kShutdown);
  return !lock.gave_up();
}

void Shutdown::AwaitReplicas() {
  if (waiting_.empty()) return;
  const bool have_all = services_.replication.feed().HaveReplicasEveryChange();
  if (have_all || services_.clock.SteadyMillis() >= deadline_ms_) {
    if (!have_all) spdlog::warn("A replica lacks the last writes, and shutdown-timeout is up");
    const ShutdownRequest latest = std::move(waiting_.back());
    waiting_.pop_back();
    return Finish(latest);
  }
  timer_.expires_after(std::chrono::milliseconds(5));
  timer_.async_wait([this](std::error_code cancelled) {
    if (!cancelled) AwaitReplicas();
  });
}

// The pause ends as if its time were up, since a busy script may have the locks.
void Shutdown::GiveUp() {
  services_.replication.pause().EndSoon(replication::Pause::Reason::kShutdown);
  for (const ShutdownRequest& request : std::exchange(waiting_, {})) {
    if (request.on_refused) request.on_refused();
  }
}

// Clients are held back from before the last save, so it has every write that was acknowledged.
void Shutdown::Finish(const ShutdownRequest& request) {
  network_.PauseFor([&] {
    services_.replication.feed().CancelSnapshot();  // It cannot go on, and would hold up a save.
    // A busy script holds locks that a save needs.
    const bool busy = services_.busy_scripts.any();
    const bool saved = !WantsSave(request) || (!busy && services_.persistence.SaveInstead().ok());
    if ((saved && LogIsSafeToLeave(request)) || request.force) {
      spdlog::info("Stopping");
      services_.persistence.Stop();  // First, so that no half of an abandoned script is ever saved.
      services_.clients.KillIf(
          [](const sessions::Peer&, const sessions::Profile&) { return true; });
      services_.busy_scripts.Abandon();
      control_.stop();
      return true;
    }
    GiveUp();
    if (busy) {
      spdlog::warn("Stopping once the busy script has ended. SHUTDOWN NOSAVE stops now");
      AttemptAfterScripts(request);
    } else {
      spdlog::error("Not stopping, as that would lose data. SHUTDOWN NOSAVE stops anyway");
      if (request.on_refused) request.on_refused();
    }
    return false;
  });
}

bool Shutdown::WantsSave(const ShutdownRequest& request) const {
  using Save = ShutdownRequest::Save;
  if (request.save != Save::kIfConfigured) return request.save == Save::kAlways;
  // A log that is still being started holds nothing.
  const auto settings = services_.settings.Get();
  return !settings->save.empty() || (settings->appendonly && !services_.persistence.aof().on());
}

// A write that has failed was never acknowledged, but those of a sync that has failed were.
bool Shutdown::LogIsSafeToLeave(const ShutdownRequest& request) const {
  persistence::AofWriter& aof = services_.persistence.aof();
  return request.save == ShutdownRequest::Save::kNever || aof.Flush().ok() || !aof.broken();
}

void Shutdown::AttemptAfterScripts(const ShutdownRequest& request) {
  auto timer = std::make_shared<asio::steady_timer>(control_, std::chrono::milliseconds(50));
  timer->async_wait([this, timer, request](std::error_code) {
    services_.busy_scripts.any() ? AttemptAfterScripts(request) : Attempt(request);
  });
}

}  // namespace footfall::server
