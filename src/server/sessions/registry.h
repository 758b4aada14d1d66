#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>

#include <absl/functional/function_ref.h>

#include "base/memory_account.h"
#include "server/sessions/profile.h"
#include "server/sessions/session.h"

namespace footfall::sessions {

// Every connected client, by id. Thread-safe. The functions given to it must not call it.
class Registry {
 public:
  // These need the session's thread.
  void Add(Session& session);
  void Remove(Session& session);
  // Notes how much memory the client holds now, and evicts if that takes the total over the limit.
  void Charge(Session& session, std::size_t bytes) {
    const std::size_t before = session.evictable_memory->bytes();
    session.evictable_memory->Set(session.is_evictable() ? bytes : 0);
    if (session.evictable_memory->bytes() > before) [[unlikely]] {
      EvictToFit();
    }
  }

  void ForEach(absl::FunctionRef<void(const Peer&, const Profile&)> visit) const;
  void PostToAll(const Task& task) const;

  // Disconnects the chosen clients, and returns how many. `caller`, if it is among them, gets its
  // replies first.
  int KillIf(absl::FunctionRef<bool(const Peer&, const Profile&)> chosen,
             Session* caller = nullptr);

  // Limits the memory of all evictable clients together. Past it, the largest are disconnected
  // until the rest fit. 0 is no limit.
  void SetMemoryLimit(std::size_t bytes);
  std::size_t memory_limit() const { return memory_limit_.load(std::memory_order_relaxed); }

  // The empty buffers that clients keep for reuse, which may take a quarter of the limit besides.
  MemoryAccount& spare_memory() { return spare_memory_; }
  bool HasTooMuchSpareMemory() const {
    return memory_limit() != 0 && spare_memory_.bytes() > memory_limit() / 4;
  }

  // For a client that is closed for a reply which would pass the limit by itself.
  void NoteEviction(const Peer& peer);
  std::uint64_t evictions() const { return evictions_; }
  void ResetCounts() { evictions_ = 0; }

 private:
  void EvictToFit();

  MemoryAccount evictable_memory_;
  MemoryAccount spare_memory_;
  std::atomic<std::size_t> memory_limit_ = 0;
  std::atomic<std::uint64_t> evictions_ = 0;
  mutable std::mutex mutex_;
  std::map<std::int64_t, Session*> sessions_;
};

}  // namespace footfall::sessions
