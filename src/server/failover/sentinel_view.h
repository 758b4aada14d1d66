// Works out from the Sentinels' hellos whether a primary may take writes.
//
// It goes by epochs rather than addresses, since behind NAT a server cannot know its own. While the
// config epoch is the one in which it was the primary, it still is. A later epoch has another
// primary, unless this server has just been promoted.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "server/failover/hello.h"
#include "server/failover/sentinel_record.h"
#include "server/replication/role.h"

namespace footfall::failover {

// Thread-safe; its mutex is a leaf. Times are the steady clock's, and `replicas` is the number of
// this server's replicas that are in touch.
class SentinelView {
 public:
  // After a restart. If Sentinels were watching, a majority of them must then confirm the role.
  void Recall(const SentinelRecord& record);
  SentinelRecord record() const;

  void Hear(const Hello& hello, std::int64_t client_id, int replicas, std::int64_t now_ms);
  bool IsSentinel(std::int64_t client_id) const;
  std::int64_t CountInTouch(std::int64_t now_ms) const;

  // This server has been told to lead, which overrules all that it has heard.
  void NotePromotion();
  // The newest hello, if it is of a later epoch than the one in which this server led.
  std::optional<Hello> News(std::int64_t now_ms) const;
  // That hello names this server.
  void NoteOwnEpoch(std::int64_t config_epoch);

  // Whether a primary may take writes. It also forgets Sentinels that have long gone.
  replication::Fence Judge(int replicas, std::int64_t now_ms);

 private:
  struct Sentinel {
    Hello hello;
    std::int64_t client_id;
    std::int64_t heard_ms;
    int replicas;  // At that time.
  };

  // These need the mutex.
  std::optional<Hello> Newest(std::int64_t now_ms) const;
  std::int64_t CountHeardLately(std::int64_t now_ms) const;
  void ForgetTheGone(std::int64_t now_ms);

  mutable std::mutex mutex_;
  std::map<std::string, Sentinel> sentinels_;  // By address.
  SentinelRecord record_;
  std::int64_t first_heard_ms_ = 0;
  std::int64_t highest_config_epoch_ = 0;
  bool is_confirmed_ = true;
  std::int64_t election_over_ms_ = 0;
  // Whether the next epoch may be this server's: after a promotion, or with no record to go by.
  bool may_be_named_next_ = false;
};

}  // namespace footfall::failover
