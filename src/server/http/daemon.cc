#include "server/http/daemon.h"

#include <microhttpd.h>
#include <netdb.h>

#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include <spdlog/spdlog.h>

#include "base/text.h"
#include "server/http/json.h"

namespace footfall::http {
namespace {

std::optional<std::string> HeaderOf(MHD_Connection* connection, const char* name) {
  const char* value = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

MHD_Result AddParameter(void* request, MHD_ValueKind /*kind*/, const char* name,
                        std::size_t name_size, const char* value, std::size_t value_size) {
  static_cast<Request*>(request)->parameters.emplace_back(
      std::string(name, name_size), value == nullptr ? "" : std::string(value, value_size));
  return MHD_YES;
}

Request ReadRequest(MHD_Connection* connection, const char* path) {
  Request request{.path = path,
                  .host = HeaderOf(connection, "Host"),
                  .authorization = HeaderOf(connection, "Authorization")};
  MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, AddParameter, &request);

  const sockaddr* peer =
      MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
  char host[NI_MAXHOST] = "";
  getnameinfo(peer, peer->sa_family == AF_INET ? sizeof(sockaddr_in) : sizeof(sockaddr_in6), host,
              sizeof host, nullptr, 0, NI_NUMERICHOST);
  request.peer_address = host;
  request.is_local = request.peer_address.starts_with("127.") || request.peer_address == "::1";
  return request;
}

MHD_Result Send(MHD_Connection* connection, Response response) {
  MHD_Response* sent = MHD_create_response_from_buffer(response.body.size(), response.body.data(),
                                                       MHD_RESPMEM_MUST_COPY);
  if (sent == nullptr) return MHD_NO;
  response.headers["Content-Type"] = response.type;
  for (const auto& [name, value] : response.headers) {
    MHD_add_response_header(sent, name.c_str(), value.c_str());
  }
  const MHD_Result result = MHD_queue_response(connection, response.status, sent);
  MHD_destroy_response(sent);
  return result;
}

// Answering the first call for a request leaves any body unread, and closes the connection.
MHD_Result Answer(void* daemon, MHD_Connection* connection, const char* path, const char* method,
                  const char* /*version*/, const char* /*body*/, std::size_t* /*body_size*/,
                  void** /*state*/) {
  const std::string_view verb = method;
  if (verb != "GET" && verb != "HEAD") {
    Response refusal = ErrorResponse("ERR This port only reads", MHD_HTTP_METHOD_NOT_ALLOWED);
    refusal.headers["Allow"] = "GET, HEAD";
    return Send(connection, std::move(refusal));
  }
  return Send(connection, static_cast<Daemon*>(daemon)->Handle(ReadRequest(connection, path)));
}

}  // namespace

absl::StatusOr<std::unique_ptr<Daemon>> Daemon::Start(bool is_tls, Handler handler) {
  std::unique_ptr<Daemon> self(new Daemon(is_tls, std::move(handler)));
  // select() could not take the descriptors of a server with many clients.
  constexpr unsigned kFlags = MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION |
                              MHD_USE_ITC | MHD_USE_NO_LISTEN_SOCKET;
  // clang-format off
  self->daemon_ = MHD_start_daemon(kFlags, 0, nullptr, nullptr, Answer, self.get(),
                                   MHD_OPTION_CONNECTION_MEMORY_LIMIT, kMaxRequestBytes,
                                   MHD_OPTION_END);
  // clang-format on
  if (self->daemon_ == nullptr) return Error("cannot start serving HTTP");
  return self;
}

// A failure closes the socket too, which is all that the other end needs to know.
void Daemon::Serve(int socket, const sockaddr* peer, socklen_t peer_size) {
  MHD_add_connection(daemon_, socket, peer, peer_size);
}

Response Daemon::Handle(Request request) const {
  request.is_tls = is_tls_;
  request.cancelled = &stopping_;
  try {
    return handler_(request);
  } catch (const std::exception& failure) {
    spdlog::error("Cannot answer {}: {}", Quoted(request.path), failure.what());
    return ErrorResponse("ERR See the server's log", MHD_HTTP_INTERNAL_SERVER_ERROR);
  }
}

Daemon::~Daemon() {
  stopping_ = true;
  if (daemon_ != nullptr) MHD_stop_daemon(daemon_);
}

}  // namespace footfall::http
