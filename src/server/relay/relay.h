#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <utility>

#include "server/dispatch/services.h"
#include "server/relay/inbox.h"
#include "server/relay/outbox.h"
#include "server/relay/policy_order.h"
#include "server/relay/policy_watch.h"

namespace footfall::relay {

// Owns the parts that spread policies and published messages over a cluster, and their thread.
// Outside a cluster they do nothing. The peers must be stopped before it goes.
class Relay {
 public:
  explicit Relay(const dispatch::Services& services);
  ~Relay();

  // Call it once the data is loaded, and before any write is served. It waits a moment for the
  // policies that have changed while this node was down.
  void Start();

  // Returns at once. `done` is called on the relay's thread.
  void Carry(PolicyOrder order, std::function<void(Outcome)> done);

  const PolicyWatch& watch() const { return watch_; }
  Inbox& inbox() { return inbox_; }
  Outbox& outbox() { return outbox_; }

 private:
  class Loop;

  void Tick();
  void StartNextErrand();

  const dispatch::Services& services_;
  const std::unique_ptr<Loop> loop_;
  PolicyWatch watch_;
  // The first is under way. Two at once would build on the same policy, and one would be lost.
  std::deque<std::pair<PolicyOrder, std::function<void(Outcome)>>> errands_;
  Inbox inbox_{services_.broker};
  Outbox outbox_{services_};
};

}  // namespace footfall::relay
