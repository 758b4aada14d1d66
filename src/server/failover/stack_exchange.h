// Makes StackExchange.Redis find the new primary after a change of role.
//
// It looks at the roles of servers that it knows only on a message to __Booksleeve_MasterChanged.
// That is repeated, since the client may be reconnecting just then, or be looking already.
//
// Version 2.8 needs more. If it ever sees two primaries, as it does until a replaced one has
// stepped down, it marks one as redundant, and takes the mark off only a replica. It would then
// never write to the new primary. So once the old one has followed, the new one calls itself a
// replica, in one reply to each connection of that client.
#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <set>

#include "base/clock.h"
#include "server/sessions/broker.h"
#include "server/sessions/session.h"

namespace footfall::failover {

// Thread-safe. Its mutex comes after the shard locks, and before the broker's.
class StackExchangeNotices {
 public:
  StackExchangeNotices(const Clock& clock, const sessions::Broker& broker)
      : clock_(clock), broker_(broker) {}

  void OnRoleChange();
  void OnFormerPrimaryFollowing();

  // For a primary's INFO. It needs the session's thread.
  bool ShouldPoseAsReplica(const sessions::Session& session);

  // Call it several times a second.
  void Tick();

 private:
  void StartNotices();  // Needs the mutex.

  const Clock& clock_;
  const sessions::Broker& broker_;

  std::mutex mutex_;
  std::optional<std::int64_t> next_notice_ms_;
  std::int64_t notice_gap_ms_ = 0;
  std::optional<std::int64_t> followed_ms_;  // Until the notices end.
  std::set<std::int64_t> posed_to_;          // By client id.
};

}  // namespace footfall::failover
