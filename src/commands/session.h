#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "resp/writer.h"

namespace footfall::commands {

// What commands know of one client. Only the thread that serves the client touches it.
struct Session {
  enum class State {
    kReady,
    kWaiting,  // For a reply that will come by `post`. Later requests wait behind it.
    kClosing,  // Once the replies so far have been sent.
  };

  using Task = std::function<void(Session&)>;

  std::int64_t id = 0;
  // Runs a task on the session's thread, unless the client has gone. A copy may be called from any
  // thread, and may outlive the session.
  std::function<void(Task)> post;

  State state = State::kReady;
  resp::Writer reply;
  int database = 0;
  std::string name;
};

}  // namespace footfall::commands
