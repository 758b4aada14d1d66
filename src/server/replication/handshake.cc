#include "server/replication/handshake.h"

#include <string>
#include <utility>
#include <vector>

#include <spdlog/spdlog.h>

#include "base/numbers.h"
#include "base/text.h"
#include "base/words.h"
#include "server/remote/call.h"

namespace footfall::replication {
namespace {

bool IsHistoryId(std::string_view text) {
  return text.size() == 40 && text.find_first_not_of("0123456789abcdef") == text.npos;
}

absl::StatusOr<Agreement> ReadAgreement(const absl::StatusOr<remote::Reply>& reply,
                                        const std::optional<Mark>& own) {
  if (!reply.ok()) return reply.status();
  if (reply->is_error) return absl::UnavailableError("PSYNC was refused: " + reply->text);

  const auto words = SplitWords(reply->text).value_or(std::vector<std::string>());
  const bool has_id = words.size() >= 2 && IsHistoryId(words[1]);
  if (own && !words.empty() && words[0] == "CONTINUE" && (has_id || words.size() == 1)) {
    return Agreement{false, {has_id ? words[1] : own->id, own->offset, own->database}};
  }
  const std::int64_t offset = words.size() == 3 ? ParseInteger(words[2]).value_or(-1) : -1;
  if (has_id && words[0] == "FULLRESYNC" && offset >= 0 && offset < INT64_MAX / 2) {
    // In a handover it is this server's own replica, and has yet to get the last writes.
    if (own && own->id == words[1] && offset < own->offset) {
      return absl::UnavailableError(
          "it is behind this server, whose last writes a sync would lose");
    }
    return Agreement{true, {words[1], offset}};
  }
  return absl::UnavailableError("PSYNC was answered with " + Quoted(reply->text));
}

}  // namespace

// Errors are no obstacle here: PING needs a login, and an old primary lacks some options.
absl::StatusOr<bool> Introduce(remote::Channel& primary, const config::Settings& settings,
                               bool was_replaced) {
  const absl::StatusOr<remote::Reply> pong = Call(primary, {"PING"});
  if (!pong.ok()) return pong.status();
  if (pong->text.starts_with("DENIED")) return absl::UnavailableError(pong->text);
  FOOTFALL_RETURN_IF_ERROR(LogIn(primary, settings.masteruser, settings.masterauth));

  int port = settings.tls_replication && settings.tls_port != 0 ? settings.tls_port : settings.port;
  if (settings.replica_announce_port != 0) port = settings.replica_announce_port;
  FOOTFALL_RETURN_IF_ERROR(
      Call(primary, {"REPLCONF", "listening-port", std::to_string(port)}).status());
  if (const std::string& host = settings.replica_announce_ip; !host.empty()) {
    FOOTFALL_RETURN_IF_ERROR(Call(primary, {"REPLCONF", "ip-address", host}).status());
  }
  remote::Words capabilities = {"REPLCONF", "capa", "eof", "capa", "psync2"};
  if (was_replaced) capabilities.insert(capabilities.end(), {"capa", "was-replaced"});
  FOOTFALL_RETURN_IF_ERROR(Call(primary, capabilities).status());
  // Valkey otherwise writes an old format, and fails on any key that does not fit that.
  FOOTFALL_RETURN_IF_ERROR(Call(primary, {"REPLCONF", "version", "9.0.0"}).status());
  const absl::StatusOr<remote::Reply> drains = Call(primary, {"REPLCONF", "drain", "later"});
  if (!drains.ok()) return drains.status();
  return !drains->is_error;
}

absl::StatusOr<Agreement> AskForSync(remote::Channel& primary, const std::optional<Mark>& own) {
  return ReadAgreement(own ? Call(primary, {"PSYNC", own->id, std::to_string(own->offset + 1)})
                           : Call(primary, {"PSYNC", "?", "-1"}),
                       own);
}

absl::StatusOr<std::optional<Agreement>> AskForPromotion(remote::Channel& replica,
                                                         const Mark& own) {
  const absl::StatusOr<remote::Reply> reply =
      Call(replica, {"PSYNC", own.id, std::to_string(own.offset + 1), "FAILOVER"});
  const bool is_refused = reply.ok() && reply->is_error;
  if (is_refused && !reply->text.ends_with("to a master.")) {
    spdlog::warn("The replica refuses its promotion: {}", reply->text);
    return std::nullopt;
  }
  // It is a primary already if the answer to an earlier try was lost.
  absl::StatusOr<Agreement> agreement =
      is_refused ? AskForSync(replica, own) : ReadAgreement(reply, own);
  if (!agreement.ok()) return agreement.status();
  return *std::move(agreement);
}

}  // namespace footfall::replication
