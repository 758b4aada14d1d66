#include "server/sessions/registry.h"

#include <queue>
#include <utility>

#include <spdlog/spdlog.h>

namespace footfall::sessions {
namespace {

void Disconnect(Session& session) {
  session.killed = true;
  session.post([](Session&) {});  // Wakes it, so that it notices.
}

}  // namespace

void Registry::Add(Session& session) {
  Publish(session);
  session.evictable_memory.emplace(evictable_memory_);
  const std::lock_guard lock(mutex_);
  sessions_.emplace(session.peer.id, &session);
}

void Registry::Remove(Session& session) {
  const std::lock_guard lock(mutex_);
  sessions_.erase(session.peer.id);
  session.evictable_memory.reset();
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
      Disconnect(session);
    }
    return true;
  }));
}

void Registry::SetMemoryLimit(std::size_t bytes) {
  memory_limit_ = bytes;
  EvictToFit();
}

void Registry::NoteEviction(const Peer& peer) {
  ++evictions_;
  spdlog::warn("Closing client {}: it is the largest, and clients are over maxmemory-clients",
               peer.address);
}

void Registry::EvictToFit() {
  const std::size_t limit = memory_limit();
  if (limit == 0 || evictable_memory_.bytes() <= limit) return;

  // The account still has the clients that are on their way out, so the total is taken afresh.
  const std::lock_guard lock(mutex_);
  std::priority_queue<std::pair<std::size_t, std::int64_t>> largest;
  std::size_t total = 0;
  for (const auto& [id, session] : sessions_) {
    const std::size_t bytes = session->evictable_memory->bytes();
    largest.emplace(bytes, id);
    total += bytes;
  }
  for (; total > limit; largest.pop()) {
    const auto [bytes, id] = largest.top();
    Session& session = *sessions_.extract(id).mapped();
    NoteEviction(session.peer);
    Disconnect(session);
    total -= bytes;
  }
}

}  // namespace footfall::sessions
