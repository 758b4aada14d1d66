#include "server/replication/pause.h"

#include <algorithm>

namespace footfall::replication {

std::map<Pause::Reason, Pause::Terms> Pause::reasons() const {
  const std::lock_guard lock(mutex_);
  return reasons_;
}

std::optional<Pause::Reason> Pause::FindOverdue(std::int64_t now_ms) const {
  for (const auto& [reason, terms] : reasons()) {
    if (terms.end_ms <= now_ms) return reason;
  }
  return std::nullopt;
}

void Pause::Begin(Reason reason, Terms terms) {
  const std::lock_guard lock(mutex_);
  Terms& in_force = reasons_.try_emplace(reason, terms).first->second;
  in_force = {std::max(in_force.scope, terms.scope), std::max(in_force.end_ms, terms.end_ms)};
  scope_ = std::max(scope(), terms.scope);
}

void Pause::End(Reason reason) {
  const std::lock_guard lock(mutex_);
  reasons_.erase(reason);
  Scope widest = Scope::kNothing;
  for (const auto& [other, terms] : reasons_) widest = std::max(widest, terms.scope);
  scope_ = widest;
  std::erase_if(held_, [&](const auto& entry) {
    if (entry.second.least <= widest) return false;
    entry.second.post([](sessions::Session& session) {
      session.state = sessions::Session::State::kReady;
      session.may_wait_for_ever = false;
    });
    return true;
  });
}

void Pause::EndSoon(Reason reason) {
  const std::lock_guard lock(mutex_);
  if (const auto found = reasons_.find(reason); found != reasons_.end()) found->second.end_ms = 0;
}

bool Pause::Hold(sessions::Session& session, Scope least) {
  const std::lock_guard lock(mutex_);
  if (scope() < least) return false;
  session.state = sessions::Session::State::kWaiting;
  session.may_wait_for_ever = true;
  held_[session.peer.id] = {session.post, least};
  return true;
}

void Pause::Forget(const sessions::Session& session) {
  if (!session.may_wait_for_ever) return;
  const std::lock_guard lock(mutex_);
  held_.erase(session.peer.id);
}

void Pause::Nudge() const {
  const std::lock_guard lock(mutex_);
  for (const auto& [id, held] : held_) held.post([](sessions::Session&) {});
}

}  // namespace footfall::replication
