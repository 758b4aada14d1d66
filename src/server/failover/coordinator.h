#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "server/failover/parts.h"
#include "server/failover/planned_failover.h"
#include "server/failover/role_switch.h"
#include "server/failover/sentinel_guard.h"
#include "server/failover/sentinel_view.h"
#include "server/failover/takeover.h"
#include "server/remote/dialer.h"

namespace footfall::failover {

// Owns the parts that change this server's role, and moves them on, on its own thread.
class Coordinator {
 public:
  Coordinator(const Parts& parts, remote::TlsSource tls) : parts_(parts), dialer_(std::move(tls)) {}
  ~Coordinator();

  // Call it once the data is loaded, and before any write is served.
  void Start();
  // Has the thread look at once. Call it after giving one of the parts something to do.
  void Wake();

  RoleSwitch& role() { return role_; }
  PlannedFailover& planned() { return planned_; }
  Takeover& takeover() { return takeover_; }
  const SentinelView& sentinels() const { return sentinels_; }
  StackExchangeNotices& notices() { return notices_; }
  SentinelGuard& guard() { return guard_; }

 private:
  void Run(const std::stop_token& stop);

  const Parts parts_;
  SentinelView sentinels_;
  StackExchangeNotices notices_{parts_.clock, parts_.broker};
  RoleSwitch role_{parts_, sentinels_, notices_};
  PlannedFailover planned_{parts_, role_};
  Takeover takeover_{parts_, role_};
  SentinelGuard guard_{parts_, sentinels_, role_};

  remote::Dialer dialer_;
  std::mutex mutex_;  // A leaf.
  std::condition_variable_any woken_;
  bool has_work_ = false;
  std::jthread thread_;
};

}  // namespace footfall::failover
