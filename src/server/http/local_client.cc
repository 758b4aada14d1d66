#include "server/http/local_client.h"

#include <utility>

#include "server/dispatch/command_table.h"
#include "server/replication/replication.h"

namespace footfall::http {

LocalClient::LocalClient(const dispatch::Services& services, const Request& request)
    : services_(services),
      counters_{.commands = std::vector<dispatch::CommandCounters>(services.table.all().size())},
      dispatcher_(services, counters_),
      session_({.address = request.peer_address + ":http",
                .is_local = request.is_local,
                .connected_ms = services.clock.SteadyMillis()},
               [](const sessions::Task&) {}),
      cancelled_(request.cancelled) {
  dispatcher_.set_forwards_reads(true);
  session_.reads_from_replica = true;
  session_.reply.set_protocol(resp::Protocol::kResp3);
}

absl::Status LocalClient::Admit() {
  dispatcher_.Admit(session_);
  return session_.reply.buffer().empty() ? absl::OkStatus() : TakeReply().status();
}

absl::StatusOr<Json> LocalClient::Call(const std::vector<std::string_view>& command) {
  if (cancelled_ != nullptr && *cancelled_) return Error("BUSY The server is stopping.");
  dispatcher_.BeginBatch();
  dispatcher_.Execute(session_, command);
  // The dispatcher would close a connection instead.
  if (session_.reply.buffer().empty()) return Error("NOAUTH The user has been deleted.");
  return TakeReply();
}

absl::StatusOr<resp::InfoFields> LocalClient::Info() {
  resp::InfoFields fields;
  session_.info_sink = &fields;
  const absl::Status status = Call({"INFO", "everything"}).status();
  session_.info_sink = nullptr;
  if (!status.ok()) return status;
  return fields;
}

absl::Status LocalClient::Scan(std::vector<std::string_view> command,
                               absl::FunctionRef<void(const std::string&)> visit) {
  std::string cursor{command[1]};
  do {
    command[1] = cursor;
    const absl::StatusOr<Json> step = Call(command);
    if (!step.ok()) return step.status();
    cursor = (*step)[0];
    for (const Json& name : (*step)[1]) visit(name.get_ref<const std::string&>());
  } while (cursor != "0");
  return absl::OkStatus();
}

const replication::Role& LocalClient::role() const { return services_.replication.role(); }

absl::StatusOr<Json> LocalClient::TakeReply() {
  std::string_view bytes = session_.reply.buffer().view();
  const bool is_error = bytes.starts_with('-');
  Json value = TakeReplyAsJson(bytes);
  session_.reply.Clear();
  if (is_error) return Error("{}", value.get<std::string>());
  return absl::StatusOr<Json>(absl::in_place, std::move(value));
}

}  // namespace footfall::http
