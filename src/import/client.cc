#include "import/client.h"

#include <string>

#include "import/words.h"
#include "resp/writer.h"

namespace footfall::importer {

absl::StatusOr<Reply> Client::Call(const std::vector<std::string_view>& command) {
  constexpr int kMaxRedirections = 5;
  for (int redirections = 0; redirections <= kMaxRedirections; ++redirections) {
    const absl::Status connected = channel_ ? absl::OkStatus() : Connect();
    absl::StatusOr<Reply> reply = connected.ok() ? Exchange(command) : connected;
    if (!reply.ok()) {
      Disconnect();
      return Annotate(reply.status(), endpoint_.Name());
    }
    if (!reply->is_error || !reply->text.starts_with("MOVED ")) return reply;
    FOOTFALL_RETURN_IF_ERROR(Follow(reply->text));
  }
  return Error("{}: still MOVED after {} redirections", endpoint_.Name(), kMaxRedirections);
}

absl::Status Client::Connect() {
  absl::StatusOr<std::unique_ptr<Channel>> channel = OpenChannel(endpoint_);
  if (!channel.ok()) return Annotate(channel.status(), "cannot connect");
  channel_ = *std::move(channel);
  if (!endpoint_.user.empty()) {
    FOOTFALL_RETURN_IF_ERROR(Require({"AUTH", endpoint_.user, endpoint_.password}, "log in"));
  } else if (!endpoint_.password.empty()) {
    FOOTFALL_RETURN_IF_ERROR(Require({"AUTH", endpoint_.password}, "log in"));
  }
  if (endpoint_.database == 0) return absl::OkStatus();
  return Require({"SELECT", std::to_string(endpoint_.database)}, "select the database");
}

absl::Status Client::Require(const std::vector<std::string_view>& command,
                             std::string_view purpose) {
  const absl::StatusOr<Reply> reply = Exchange(command);
  if (reply.ok() && reply->is_error) return Error("cannot {}: {}", purpose, reply->text);
  return reply.status();
}

absl::StatusOr<Reply> Client::Exchange(const std::vector<std::string_view>& command) {
  resp::Writer request;
  request.Strings(command);
  FOOTFALL_RETURN_IF_ERROR(channel_->Write(request.buffer().view()));
  return ReadReply(*channel_);
}

// MOVED SLOT HOST:PORT. An empty host is the present one.
absl::Status Client::Follow(std::string_view redirection) {
  const std::string_view address = redirection.substr(redirection.rfind(' ') + 1);
  const std::size_t colon = address.rfind(':');
  if (colon == std::string_view::npos || !endpoint_.SetPort(address.substr(colon + 1)).ok()) {
    return Error("{}: cannot follow {}", endpoint_.Name(), Quoted(redirection));
  }
  std::string_view host = address.substr(0, colon);
  if (Take(host, '[')) host = TakeUntil(host, ']');
  if (!host.empty()) endpoint_.host = host;
  Disconnect();
  return absl::OkStatus();
}

}  // namespace footfall::importer
