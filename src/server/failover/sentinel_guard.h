#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/random.h"
#include "server/failover/hello.h"
#include "server/failover/parts.h"
#include "server/failover/role_switch.h"
#include "server/failover/sentinel_view.h"
#include "server/remote/dialer.h"

namespace footfall::failover {

// Keeps a primary from taking writes that a failover by Sentinel would discard, and has it follow
// the server that has replaced it.
class SentinelGuard {
 public:
  SentinelGuard(const Parts& parts, SentinelView& view, RoleSwitch& role)
      : parts_(parts), view_(view), role_(role) {}

  // Call it before any client is served.
  void Recall();

  // Any thread may call these. The hello must come from a user who may change this server's role.
  void Hear(const Hello& hello, std::int64_t client_id);
  // Answers another server's question, or this one's own, whether it has reached itself.
  bool IsOwnToken(std::string_view token) const { return token == token_; }

  // These are for one thread.
  void UpdateFence();
  // It may dial another server, and takes the locks.
  void Step(remote::Dialer& dialer);

 private:
  int CountReplicasInTouch() const;
  std::optional<bool> IsThisServer(const config::Address& address, remote::Dialer& dialer) const;
  void StepDown(const config::Address& primary, replication::Role::Term term);
  void StoreRecord();

  const Parts& parts_;
  SentinelView& view_;
  RoleSwitch& role_;
  const std::string token_ = RandomId();
  SentinelRecord stored_;
};

}  // namespace footfall::failover
