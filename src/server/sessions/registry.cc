#include "server/sessions/registry.h"

namespace footfall::sessions {

void Registry::Add(Session& session) {
  Publish(session);
  const std::lock_guard lock(mutex_);
  sessions_.emplace(session.peer.id, &session);
}

void Registry::Remove(const Session& session) {
  const std::lock_guard lock(mutex_);
  sessions_.erase(session.peer.id);
}

void Registry::ForEach(absl::FunctionRef<void(const Peer&, const Profile&)> visit) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [id, session] : sessions_) {
    const std::lock_guard profile_lock(session->published.mutex);
    visit(session->peer, session->published.profile);
  }
}

void Registry::PostToAll(const Task& task) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [id, session] : sessions_) session->post(task);
}

int Registry::KillIf(absl::FunctionRef<bool(const Peer&, const Profile&)> chosen, Session* caller) {
  if (caller != nullptr) Publish(*caller);
  const std::lock_guard lock(mutex_);
  return static_cast<int>(std::erase_if(sessions_, [&](const auto& entry) {
    Session& session = *entry.second;
    const std::lock_guard profile_lock(session.published.mutex);
    if (!chosen(session.peer, session.published.profile)) return false;
    if (&session == caller) {
      session.state = Session::State::kClosing;
    } else {
      session.killed = true;
      session.post([](Session&) {});  // Wakes it, so that it notices.
    }
    return true;
  }));
}

}  // namespace footfall::sessions
