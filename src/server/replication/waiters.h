#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include <absl/functional/function_ref.h>

#include "server/replication/history.h"
#include "server/sessions/session.h"

namespace footfall::replication {

// The clients that have sent WAIT. It needs its feed's mutex.
class Waiters {
 public:
  struct Wish {
    Offset offset;
    std::int64_t replicas;
    std::optional<std::int64_t> deadline_ms;
  };

  // Needs the session's thread, and holds its later requests back.
  void Add(sessions::Session& session, Wish wish);
  void Remove(std::int64_t client_id) { waiting_.erase(client_id); }

  // Answers those who have their replicas, or whose time is up. `count_at` gives the number of
  // replicas that have acknowledged an offset.
  void Answer(absl::FunctionRef<std::int64_t(Offset)> count_at, std::int64_t now_ms);
  // For a primary that has become a replica.
  void FailAll();
  // Has each connection look whether its client is still there.
  void Nudge() const;

 private:
  struct Waiter {
    sessions::Mailbox post;
    Wish wish;
  };

  std::map<std::int64_t, Waiter> waiting_;  // By client id.
};

}  // namespace footfall::replication
