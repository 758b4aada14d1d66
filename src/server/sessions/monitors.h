#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string_view>

#include "server/sessions/session.h"

namespace footfall::sessions {

// The clients that have sent MONITOR. Thread-safe; Add and Remove need the session's thread.
class Monitors {
 public:
  bool empty() const { return empty_.load(std::memory_order_relaxed); }

  void Add(Session& session);
  void Remove(Session& session);

  // `source` is a client's address, or "lua".
  void Show(std::int64_t now_us, int database, std::string_view source,
            std::span<const std::string_view> words) const;

 private:
  std::atomic<bool> empty_ = true;
  mutable std::mutex mutex_;
  std::map<std::int64_t, const Mailbox*> mailboxes_;
};

}  // namespace footfall::sessions
