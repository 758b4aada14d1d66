#pragma once

#include <thread>

#include "base/status.h"
#include "server/dispatch/services.h"
#include "server/remote/dialer.h"
#include "server/replication/role.h"

namespace footfall::follow {

class Applier;

// Keeps a replica connected to its primary, on its own thread.
class Follower {
 public:
  Follower(const commands::Services& services, remote::TlsSource tls);
  ~Follower();

 private:
  using Term = replication::Role::Term;

  void Run();
  absl::Status Follow(remote::Channel& primary, Term term);
  absl::Status Stream(remote::Channel& primary, Applier& applier, Term term);
  absl::Status CheckLog() const;
  void NoteFailure(const replication::Role::Status& role, const absl::Status& why);

  const commands::Services& services_;
  replication::Role& role_;
  remote::Dialer dialer_;
  std::thread thread_;
};

}  // namespace footfall::follow
