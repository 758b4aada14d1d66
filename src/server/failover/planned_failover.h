// The command FAILOVER, in which a primary and its replica swap roles and lose nothing:
//
//   1. The primary pauses its writes, and waits until the replica has acknowledged them all.
//   2. It follows the replica, with a PSYNC that also asks the replica to become the primary.
//   3. It ends the pause, and so refuses the writes that have waited.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/status.h"
#include "server/failover/parts.h"
#include "server/failover/role_switch.h"

namespace footfall::failover {

// All but `state` and `Step` need every shard lock, which guards the rest.
class PlannedFailover {
 public:
  enum class State { kNone, kWaitingForSync, kInProgress };

  struct Plan {
    std::optional<config::Address> target;  // Empty: the first replica to catch up.
    std::optional<std::int64_t> timeout_ms;
    bool force = false;  // Go on to the target once the time is up, rather than give up.
  };

  PlannedFailover(const Parts& parts, RoleSwitch& role) : parts_(parts), role_(role) {}

  State state() const { return state_; }

  // An error is the reply.
  absl::Status Begin(const Plan& plan);
  // This server stays the primary, or becomes it again.
  void Abort(std::string_view reason);

  // Takes the locks. True if it should be called again soon.
  bool Step();

 private:
  void AwaitReplica();
  void AwaitPromotion();
  void End();

  const Parts& parts_;
  RoleSwitch& role_;
  std::atomic<State> state_ = State::kNone;
  Plan plan_;
  std::int64_t begun_ms_ = 0;
};

}  // namespace footfall::failover
