// Sentinel promotes a replica without a word to its primary, which learns of it a second later and
// would take writes meanwhile. So if the two are still in touch, they see to it themselves:
//
//   replica → primary   REPLCONF drain now        the primary pauses its writes
//   primary → replica   REPLCONF GETACK drained   after the last of them, in the stream
//
// Only then does the replica lead, after a sync if it needs one. The pause ends when Sentinel's
// hello names the new primary.
#pragma once

#include <atomic>
#include <cstdint>

#include "server/failover/parts.h"
#include "server/failover/role_switch.h"

namespace footfall::failover {

class Takeover {
 public:
  Takeover(const Parts& parts, RoleSwitch& role) : parts_(parts), role_(role) {}

  // On the replica, with every shard lock. False if there is no primary that could drain.
  bool Begin();
  // On the primary, from any thread.
  void RequestDrain() { is_drain_requested_ = true; }

  // Takes the locks. True if it should be called again soon.
  bool Step();

 private:
  void Drain();
  bool LeadOnceDrained();
  void GiveUp();

  const Parts& parts_;
  RoleSwitch& role_;
  std::atomic<bool> is_drain_requested_ = false;
  std::atomic<bool> is_under_way_ = false;
  // The shard locks guard these.
  replication::Role::Term term_ = 0;
  std::int64_t begun_ms_ = 0;
};

}  // namespace footfall::failover
