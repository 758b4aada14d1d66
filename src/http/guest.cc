#include "http/guest.h"

#include <utility>

#include "base/numbers.h"
#include "commands/command_table.h"

namespace footfall::http {
namespace {

// The bytes are this server's own RESP3, and so are whole and well formed.
Json TakeValue(std::string_view& bytes) {
  const char type = bytes.front();
  const std::string_view line = bytes.substr(1, bytes.find('\r') - 1);
  bytes.remove_prefix(line.size() + 3);
  if (type == '_') return nullptr;
  if (type == '+' || type == '-') return line;
  const std::int64_t number = ParseInteger(line).value_or(0);
  if (type == ':') return number;
  if (type == '$' || type == '=') {
    const std::string_view text = bytes.substr(0, number);
    bytes.remove_prefix(number + 2);
    return text.substr(type == '=' ? sizeof "txt:" - 1 : 0);
  }

  Json all = type == '%' ? Json::object() : Json::array();
  for (std::int64_t i = 0; i < number; ++i) {
    if (type == '%') {
      const std::string name = TakeValue(bytes);
      all[name] = TakeValue(bytes);
    } else {
      all.push_back(TakeValue(bytes));
    }
  }
  return all;
}

std::string Dump(const Json& value) {
  return value.dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

}  // namespace

Guest::Guest(const commands::Services& services, const Request& request)
    : counters_{.commands = std::vector<commands::CommandCounters>(services.table.all().size())},
      dispatcher_(services, counters_),
      session_({.address = request.peer_address + ":http", .is_local = request.is_local},
               [](const clients::Task&) {}) {
  session_.reply.set_protocol(resp::Protocol::kResp3);
}

absl::Status Guest::Admit() {
  dispatcher_.Admit(session_);
  return session_.reply.buffer().empty() ? absl::OkStatus() : TakeReply().status();
}

absl::StatusOr<Json> Guest::Call(const std::vector<std::string_view>& command) {
  dispatcher_.BeginBatch();
  dispatcher_.Execute(session_, command);
  // The dispatcher would close a connection instead.
  if (session_.reply.buffer().empty()) return Error("NOAUTH The user has been deleted.");
  return TakeReply();
}

absl::StatusOr<Json> Guest::TakeReply() {
  std::string_view bytes = session_.reply.buffer().view();
  const bool is_error = bytes.starts_with('-');
  Json value = TakeValue(bytes);
  session_.reply.Clear();
  if (is_error) return Error("{}", value.get<std::string>());
  return absl::StatusOr<Json>(absl::in_place, std::move(value));
}

Response JsonResponse(const Json& value, int status) {
  return {.status = status, .type = "application/json", .body = Dump(value) + '\n'};
}

std::string AsUtf8(std::string_view bytes) { return Json::parse(Dump(bytes)); }

}  // namespace footfall::http
