#include "tools/logs/fields.h"

#include <algorithm>
#include <array>

#include "tools/logs/words.h"

namespace footfall::importer {
namespace {

// For each Slot in order, best first. docs/log-formats.md lists them too.
// NOLINTBEGIN(bugprone-suspicious-missing-comma): the assertion below counts them.
constexpr std::string_view kUsualNames[] = {
    "request.client_ip request.remote_ip request.remote_addr client_ip c-ip client_address "
    "clienthost remote_addr remote_address remote_ip ip_address ip client_addr "
    "downstream_remote_address httpRequest.remoteIp",
    // nginx's packaged configuration logs the list as the first field after the user agent.
    "x-forwarded-for http_x_forwarded_for request.headers.X-Forwarded-For cs(X-Forwarded-For) "
    "request_X-Forwarded-For proxy_add_x_forwarded_for forwarded_for xff http_x_real_ip x-real-ip "
    "extra1",
    "ts timestamp @timestamp time_iso8601 time_local msec startutc datetime event_time time date "
    "created_at day start_time EdgeStartTimestamp",
    "date date-local",
    "request request_line",
    "request.method request_method cs-method http_method ClientRequestMethod "
    "httpRequest.requestMethod method verb",
    "request.uri request_uri cs-uri-stem cs-uri ClientRequestURI ClientRequestPath RequestPath "
    "httpRequest.requestUrl url uri path page",
    "cs-uri-query query_string args",
    "status sc-status status_code response_code http_status EdgeResponseStatus DownstreamStatus "
    "httpRequest.status",
    "user-agent http_user_agent request.headers.User-Agent cs(User-Agent) request_User-Agent "
    "ClientRequestUserAgent httpRequest.userAgent ua agent",
    "referer referrer http_referer http_referrer request.headers.Referer cs(Referer) cs(Referrer) "
    "request_Referer ClientRequestReferer httpRequest.referer",
    "request.host http_host x-host-header cs-host ClientRequestHost host vhost server_name "
    "authority",
    "cookie http_cookie request.headers.Cookie cs(Cookie) cookies",
};
// NOLINTEND(bugprone-suspicious-missing-comma)
static_assert(std::size(kUsualNames) == Slot::kCookies + 1);

std::vector<std::size_t> IndexesOf(std::span<const std::string_view> header,
                                   std::span<const std::string> plain_header,
                                   const Schema::Name& name) {
  std::vector<std::size_t> exact;
  std::vector<std::size_t> alike;
  for (std::size_t i = 0; i < header.size(); ++i) {
    if (plain_header[i] != name.plain) continue;
    if (Trim(header[i]) == name.text) exact.push_back(i);
    if (!name.plain.empty()) alike.push_back(i);
  }
  return exact.empty() ? alike : exact;
}

}  // namespace

void AppendPlainName(std::string& out, std::string_view name) {
  while (!(name = Trim(name)).empty()) {
    const char c = name.front();
    if (IsLetter(c) || IsDigit(c) || (c & 0x80) != 0) out += ToLower(c);
    name.remove_prefix(1);
  }
}

std::string PlainName(std::string_view name) {
  std::string plain;
  AppendPlainName(plain, name);
  return plain;
}

bool NamesAnAddress(std::string_view name) {
  constexpr std::string_view kEndings[] = {
      "clientip",      "remoteip",   "realip",     "connectingip",  "sourceip",    "ipaddress",
      "clientaddress", "clienthost", "remoteaddr", "remoteaddress", "forwardedfor"};
  const std::string plain = PlainName(name);
  return plain == "ip" || plain == "cip" || plain == "peer" ||
         std::ranges::any_of(kEndings, [&](auto ending) { return plain.ends_with(ending); });
}

bool NamesImplyUtc(std::string_view time, std::string_view peer) {
  const std::string plain = PlainName(time);
  if (plain.ends_with("local")) return false;
  // A W3C log keeps its names and its zone when it is delivered as JSON or exported as a table.
  if (PlainName(peer) == "cip") return true;
  if (time == "ts" && peer.starts_with("request.")) return true;  // Caddy.
  return std::ranges::any_of(std::array{"utc", "gmt"}, [&](std::string_view zone) {
    const std::size_t at = plain.find(zone);
    // With digits, it is another zone, such as UTC+8.
    return (at == 0 || plain.ends_with(zone)) && std::ranges::none_of(plain.substr(at), IsDigit);
  });
}

std::string ListNames(std::span<const std::string_view> names) {
  constexpr std::size_t kMaxNames = 40;
  constexpr std::size_t kMaxNameBytes = 40;
  std::string list;
  for (const std::string_view name : names.first(std::min(names.size(), kMaxNames))) {
    list += (list.empty() ? "" : ", ") + Quoted(name, kMaxNameBytes);
  }
  return names.size() > kMaxNames ? list + ", ..." : list;
}

const Schema& Schema::Usual() {
  static const Schema usual = [] {
    Schema schema;
    for (std::string_view list : kUsualNames) {
      std::vector<std::string> names;
      while (!list.empty()) names.emplace_back(TakeUntil(list, ' '));
      schema.Add(names);
    }
    return schema;
  }();
  return usual;
}

std::size_t Schema::Add(const std::vector<std::string>& names) {
  names_.emplace_back();
  for (const std::string& name : names) names_.back().push_back({name, PlainName(name)});
  return names_.size() - 1;
}

bool Schema::Needs(std::size_t slot) const {
  return std::ranges::any_of(needs_, [&](const Need& need) { return need.slots.front() == slot; });
}

absl::Status Schema::Check(const std::vector<bool>& found,
                           std::span<const std::string_view> header) const {
  for (const Need& need : needs_) {
    if (std::ranges::any_of(need.slots, [&](std::size_t slot) { return found[slot]; })) continue;
    return absl::NotFoundError(
        fmt::format("no {}; choose {} from {}", need.what, need.flag, ListNames(header)));
  }
  return absl::OkStatus();
}

void Record::Set(std::size_t slot, std::string_view name, std::string_view text) {
  values_[slot] = {name, Trim(text)};
}

absl::StatusOr<Columns> Columns::Find(std::span<const std::string_view> header,
                                      const Schema& schema) {
  std::vector<std::string> plain_header(header.size());
  std::ranges::transform(header, plain_header.begin(), PlainName);
  Columns columns;
  absl::Status repeated;
  std::vector<bool> found(schema.size());
  for (std::size_t slot = 0; slot < schema.size(); ++slot) {
    for (const Schema::Name& name : schema.names(slot)) {
      const std::vector<std::size_t> indexes = IndexesOf(header, plain_header, name);
      if (indexes.empty()) continue;
      if (indexes.size() > 1 && !found[slot] && schema.Needs(slot)) {
        repeated = Error("more than one column is named {}", Quoted(name.text));
      }
      found[slot] = true;
      columns.columns_.push_back({slot, indexes[0], std::string(Trim(header[indexes[0]]))});
    }
  }
  FOOTFALL_RETURN_IF_ERROR(schema.Check(found, header));
  FOOTFALL_RETURN_IF_ERROR(repeated);
  return columns;
}

[[gnu::flatten]] void Columns::Fill(std::span<const std::string_view> row, Record& record) const {
  for (const auto& [slot, index, name] : columns_) {
    if (index < row.size() && row[index].data() != nullptr && !record.has(slot)) {
      record.Set(slot, name, row[index]);
    }
  }
}

bool Columns::IsHeader(std::span<const std::string_view> row) const {
  // A name may be a value by chance, as the page "page" is, but the time's cannot.
  const auto is_named = [&](const Column& column) {
    return column.index < row.size() && EqualsIgnoringCase(Trim(row[column.index]), column.name);
  };
  const auto time = std::ranges::find(columns_, Slot::kTime, &Column::slot);
  return time == columns_.end() ? std::ranges::all_of(columns_, is_named) : is_named(*time);
}

}  // namespace footfall::importer
