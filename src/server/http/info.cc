#include "server/http/info.h"

#include <sstream>
#include <string>

#include <absl/strings/numbers.h>

#include "base/numbers.h"

namespace footfall::http {
namespace {

Json NumberOrText(const std::string& text) {
  if (const std::optional<std::int64_t> number = ParseInteger(text)) return *number;
  double decimal = 0;
  const bool has_point = text.find('.') != std::string::npos;
  return has_point && absl::SimpleAtod(text, &decimal) ? Json(decimal) : Json(text);
}

bool HasParts(std::string_view name) {
  const bool is_numbered = name.back() >= '0' && name.back() <= '9';
  return name.starts_with("cmdstat_") || name.starts_with("errorstat_") ||
         (is_numbered && (name.starts_with("db") || name.starts_with("slave")));
}

Json ReadParts(const std::string& text) {
  Json parts = Json::object();
  std::istringstream pairs(text);
  for (std::string name, value;
       std::getline(pairs, name, '=') && std::getline(pairs, value, ',');) {
    parts[name] = NumberOrText(value);
  }
  return parts;
}

}  // namespace

absl::StatusOr<Json> ReadInfo(LocalClient& client) {
  absl::StatusOr<Json> info = client.Call({"INFO", "everything"});
  if (!info.ok()) return info;
  std::istringstream lines(info->get<std::string>());
  *info = Json::object();
  for (std::string line; std::getline(lines >> std::ws, line, '\r');) {
    const std::size_t colon = line.find(':');
    if (colon == 0 || colon == std::string::npos) continue;
    const std::string name = line.substr(0, colon);
    (*info)[name] = (HasParts(name) ? ReadParts : NumberOrText)(line.substr(colon + 1));
  }
  return info;
}

}  // namespace footfall::http
