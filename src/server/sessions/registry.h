#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include <absl/functional/function_ref.h>

#include "server/sessions/profile.h"
#include "server/sessions/session.h"

namespace footfall::sessions {

// Every connected client, by id. Thread-safe. The functions given to it must not call it.
class Registry {
 public:
  // These need the session's thread.
  void Add(Session& session);
  void Remove(const Session& session);

  void ForEach(absl::FunctionRef<void(const Peer&, const Profile&)> visit) const;
  void PostToAll(const Task& task) const;

  // Disconnects the chosen clients, and returns how many. `caller`, if it is among them, gets its
  // replies first.
  int KillIf(absl::FunctionRef<bool(const Peer&, const Profile&)> chosen,
             Session* caller = nullptr);

 private:
  mutable std::mutex mutex_;
  std::map<std::int64_t, Session*> sessions_;
};

}  // namespace footfall::sessions
