// Holds clients' commands back, so that the data stands still while replicas catch up.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

#include "server/sessions/session.h"

namespace footfall::replication {

// Thread-safe. Its mutex comes after the shard locks. Times are the steady clock's.
class Pause {
 public:
  // Each begins and ends by itself.
  enum class Reason { kClientPause, kFailover, kTakeover, kHandover, kShutdown };
  enum class Scope { kNothing, kWrites, kAll };

  static constexpr std::int64_t kNoEnd = INT64_MAX;

  struct Terms {
    Scope scope = Scope::kWrites;
    std::int64_t end_ms = kNoEnd;
  };

  // The widest of all reasons. It does not change while any shard lock is held.
  Scope scope() const { return scope_.load(std::memory_order_relaxed); }
  std::map<Reason, Terms> reasons() const;
  // One whose time is up.
  std::optional<Reason> FindOverdue(std::int64_t now_ms) const;

  // These need every shard lock. A reason that is in force keeps the wider scope and the later end.
  void Begin(Reason reason, Terms terms);
  void End(Reason reason);
  // Makes it overdue, and needs no lock.
  void EndSoon(Reason reason);

  // Needs the session's thread. Unless the scope is narrower than `least` by now, the session waits
  // until it is, and must then try its request again.
  bool Hold(sessions::Session& session, Scope least);
  void Forget(const sessions::Session& session);
  // Has each waiting connection look whether its client is still there.
  void Nudge() const;

 private:
  struct Held {
    sessions::Mailbox post;
    Scope least;
  };

  std::atomic<Scope> scope_ = Scope::kNothing;
  mutable std::mutex mutex_;
  std::map<Reason, Terms> reasons_;
  std::map<std::int64_t, Held> held_;  // By client id.
};

}  // namespace footfall::replication
