#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/functional/function_ref.h>

#include "base/status.h"
#include "formats/resp/info_fields.h"
#include "server/dispatch/dispatcher.h"
#include "server/http/json.h"
#include "server/http/message.h"
#include "server/replication/role.h"
#include "server/sessions/session.h"

namespace footfall::http {

// The Redis client that one HTTP request stands for. Its commands pass every check that a
// connection's do. A failure's message is an error reply, with its code.
class LocalClient {
 public:
  LocalClient(const dispatch::Services& services, const Request& request);

  // Fails if protected mode turns it away.
  absl::Status Admit();

  // In a cluster it reads the series of every group, until this is called.
  void KeepToThisNode() { dispatcher_.set_forwards_reads(false); }

  absl::StatusOr<Json> Call(const std::vector<std::string_view>& command);
  // Runs INFO, and gives its fields instead of their text.
  absl::StatusOr<resp::InfoFields> Info();
  // Repeats a command such as SCAN until its cursor, which follows its name, is 0 again.
  absl::Status Scan(std::vector<std::string_view> command,
                    absl::FunctionRef<void(const std::string&)> visit);

  bool is_server_loading() const { return services_.loading; }
  const replication::Role& role() const;
  bool is_logged_in() const { return session_.authenticated; }
  const acl::User& user() const { return *session_.user; }
  const config::Settings& settings() const { return dispatcher_.settings(); }
  std::optional<std::string> HealthProblem() { return dispatcher_.HealthProblem(); }

 private:
  absl::StatusOr<Json> TakeReply();

  const dispatch::Services& services_;
  dispatch::ThreadCounters counters_;
  dispatch::Dispatcher dispatcher_;
  sessions::Session session_;
  const std::atomic<bool>* cancelled_;
};

}  // namespace footfall::http
