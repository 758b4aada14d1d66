#include "tools/client/client.h"

#include <chrono>
#include <string>
#include <thread>

#include "tools/client/tls.h"
#include "tools/logs/words.h"

namespace footfall::importer {

absl::StatusOr<remote::Reply> Client::Call(const remote::Words& command) {
  // While a slot changes hands, each of its two groups may for a moment name the other.
  constexpr int kMaxRedirections = 5;
  constexpr int kPausesMs[kMaxRedirections + 1] = {0, 0, 20, 100, 500, 2000};
  // The longest breakdown has a million values of 1 KiB.
  constexpr std::int64_t kMaxReplyMebibytes = 2048;
  for (int redirections = 0; redirections <= kMaxRedirections; ++redirections) {
    std::this_thread::sleep_for(std::chrono::milliseconds(kPausesMs[redirections]));
    const absl::Status connected = channel_ ? absl::OkStatus() : Connect();
    absl::StatusOr<remote::Reply> reply =
        connected.ok() ? remote::Call(*channel_, command, kMaxReplyMebibytes) : connected;
    if (!reply.ok()) {
      Disconnect();
      return Annotate(reply.status(), endpoint_.Name());
    }
    if (reply->is_error && reply->text.starts_with("TRYAGAIN Slot ") &&
        redirections < kMaxRedirections)
      continue;
    if (!reply->is_error || !reply->text.starts_with("MOVED ")) return reply;
    FOOTFALL_RETURN_IF_ERROR(Follow(reply->text));
  }
  return Error("{}: still MOVED after {} redirections", endpoint_.Name(), kMaxRedirections);
}

absl::Status Client::Connect() {
  constexpr std::chrono::seconds kPatience{30};
  const absl::StatusOr<remote::Tls> tls = TlsFor(endpoint_);
  if (!tls.ok()) return tls.status();
  channel_ = std::make_unique<remote::Channel>(kPatience);
  remote::Channel& channel = *channel_;
  const absl::Status connected = channel.Connect(endpoint_.host, endpoint_.port, *tls);
  if (!connected.ok()) {
    return Error("cannot connect: {}{}", Message(connected),
                 channel.refused_certificate() ? "; see --cacert and --sni" : "");
  }
  FOOTFALL_RETURN_IF_ERROR(remote::LogIn(channel, endpoint_.user, endpoint_.password));
  if (endpoint_.database == 0) return absl::OkStatus();
  const absl::StatusOr<remote::Reply> reply =
      remote::Call(channel, {"SELECT", std::to_string(endpoint_.database)});
  if (reply.ok() && reply->is_error) return Error("cannot select the database: {}", reply->text);
  return reply.status();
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
