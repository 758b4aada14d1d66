#include "server/replication/role.h"

#include <utility>

namespace footfall::replication {

std::string_view Explain(Fence fence) {
  switch (fence) {
    case Fence::kUnconfirmed:
      return "Sentinel has yet to confirm that this server is still the primary after its start. "
             "REPLICAOF NO ONE goes on without Sentinel";
    case Fence::kCutOff:
      return "this server is cut off from a replica and from most Sentinels, which may have "
             "replaced it. REPLICAOF NO ONE goes on without them";
    case Fence::kReplaced:
      return "Sentinel has replaced this server";
    case Fence::kNone:
      break;
  }
  return "";
}

bool HasNoKeys(const keyspace::Keyspace& keyspace) {
  for (int database = 0; database < keyspace.database_count(); ++database) {
    if (keyspace.UsageOf(database).keys > 0) return false;
  }
  return true;
}

void Role::NoteStartingData(const keyspace::Keyspace& keyspace) {
  lacks_copy_ = is_replica() && HasNoKeys(keyspace);
}

Role::Status Role::status() const {
  const std::lock_guard lock(mutex_);
  return status_;
}

void Role::Assign(std::optional<config::Address> primary, const Link& link) {
  const std::lock_guard lock(mutex_);
  is_replica_ = primary.has_value();
  is_link_up_ = false;
  is_catching_up_ = false;
  if (!primary) lacks_copy_ = false;
  status_ = {std::move(primary), ++term_, link};
  if (interrupt_) interrupt_();
}

bool Role::CutLink() {
  const std::lock_guard lock(mutex_);
  if (!is_link_up_ || !interrupt_) return false;
  interrupt_();
  return true;
}

void Role::set_interrupt(std::function<void()> interrupt) {
  const std::lock_guard lock(mutex_);
  interrupt_ = std::move(interrupt);
}

void Role::UpdateLink(Term term, const std::function<void(Link&)>& change) {
  const std::lock_guard lock(mutex_);
  if (term != term_) return;
  change(status_.link);
  is_link_up_ = status_.link.state == Link::State::kUp;
  if (is_link_up_) lacks_copy_ = false;
  is_catching_up_ = status_.link.is_catching_up;
}

}  // namespace footfall::replication
