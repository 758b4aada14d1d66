#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "server/sessions/session.h"

namespace footfall::replication {

// What a would-be replica has said with REPLCONF.
struct ReplicaOptions {
  std::string host;
  int port = 0;
  bool takes_end_mark = false;  // capa eof
  bool takes_new_id = false;    // capa psync2
  bool only_snapshot = false;   // rdb-only
};

// Replication's part of a session. Only the session's thread touches it.
class ReplicaSession final : public sessions::ReplicaState {
 public:
  using Source = std::function<bool(sessions::Session&)>;

  // Gives the session one if it has none.
  static ReplicaSession& Of(sessions::Session& session) {
    if (session.replica == nullptr) session.replica = std::make_unique<ReplicaSession>();
    return static_cast<ReplicaSession&>(*session.replica);
  }

  ReplicaOptions& options() { return options_; }
  void Attach(Source stream) { stream_ = std::move(stream); }

  bool is_attached() const override { return stream_ != nullptr; }
  bool Refill(sessions::Session& session) override { return stream_(session); }

 private:
  ReplicaOptions options_;
  Source stream_;
};

}  // namespace footfall::replication
