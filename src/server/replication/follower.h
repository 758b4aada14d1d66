#pragma once

#include <thread>

#include "base/status.h"
#include "server/remote/dialer.h"
#include "server/replication/handshake.h"
#include "server/replication/local_server.h"
#include "server/replication/role.h"

namespace footfall::replication {

class Applier;

// Keeps a replica connected to its primary, on its own thread.
class Follower {
 public:
  Follower(LocalServer server, remote::TlsSource tls);
  ~Follower();

 private:
  using Term = Role::Term;

  void Run();
  absl::Status Follow(remote::Channel& primary, Term term);
  absl::StatusOr<Agreement> Agree(remote::Channel& primary, Term term);
  absl::Status Stream(remote::Channel& primary, Applier& applier, Term term);
  absl::Status AdvanceDrain(remote::Channel& primary, Applier& applier, Term term);
  absl::Status CheckLog() const;
  void NoteFailure(const Role::Status& role, const absl::Status& why);

  const LocalServer server_;
  Role& role_;
  remote::Dialer dialer_;
  std::thread thread_;
};

}  // namespace footfall::replication
