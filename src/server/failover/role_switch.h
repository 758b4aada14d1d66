#pragma once

#include "base/status.h"
#include "server/failover/parts.h"
#include "server/failover/sentinel_view.h"
#include "server/failover/stack_exchange.h"

namespace footfall::failover {

// Changes this server's role, with all that must follow, and tells its clients.
class RoleSwitch {
 public:
  RoleSwitch(const Parts& parts, SentinelView& sentinels, StackExchangeNotices& notices)
      : parts_(parts), sentinels_(sentinels), notices_(notices) {}

  // These need every shard lock, and no change may be uncommitted.

  // Of `terms`, only `promotion` and `may_lose_data` count.
  void Follow(const config::Address& primary, replication::Link terms);
  // On a primary it only overrules what the Sentinels have said, or failed to say.
  void Lead();

  // CONFIG REWRITE: stores the role and the changed settings, if there is a place for them.
  absl::Status Store() const;

 private:
  const Parts& parts_;
  SentinelView& sentinels_;
  StackExchangeNotices& notices_;
};

}  // namespace footfall::failover
